package generic

import (
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// These name objects, arguments and keys, but never a value.

func refusal(v verdict, name string, changes []string) *notice.Notice {
	const summary = "The object was changed outside Terraform"
	switch v {
	case refuseDeleted:
		return notice.New(summary, "Someone deleted %s after this plan was made. Nothing was changed. Plan again to create it anew.", name)
	case refuseRemade:
		return notice.New("The object is not the one that Terraform saw",
			"Either %s was made anew, or the address now leads to another cluster. "+
				"Nothing was deleted. Check the address, and plan again.", name)
	case refuseAssigned:
		return notice.New("The object is gone", "Nomad no longer has %s, and would give it new values where this plan kept the old ones. "+
			"Nothing was changed. Plan again to create it anew.", name)
	case refuseUnseen:
		return notice.New("The object cannot be recognised", "This plan was made without Nomad, and the state has nothing that tells %s "+
			"from another of its name. Nothing was changed. Plan again now that Nomad answers.", name)
	}
	return notice.New(summary, "Someone has written %s since Terraform last saw it%s, or the address now leads to another cluster. "+
		"This plan did not show that, so nothing was changed. Plan again to see what an apply would do to it.",
		name, listed(" (", changes, ")"))
}

func leftForTheNextPlan(name string, changes []string) *notice.Notice {
	return notice.New("Changed outside Terraform",
		"This plan was made without Nomad and could not show the change%s, so %s was left as it is. "+
			"The next plan shows it.", listed(" of ", changes, ""), name)
}

func writtenOutside(name string) *notice.Notice {
	return notice.New("A write-only value was changed outside Terraform",
		"Someone has written %s, and the state lacks its secret values. Apply writes it again.", name)
}

func onlyElsewhere(name string) *notice.Notice {
	return notice.New("The object has not reached this region", "Another region has %s, but this one does not show it yet, so it is of "+
		"no use here. It stays in the state. Check the replication from the authoritative region.", name)
}

func expiredUnseen(name string) *notice.Notice {
	return notice.New("The object has expired", "This plan did not see that %s has expired, so it was kept. The next plan replaces it.",
		name)
}

func notStored(name string, arguments []string) *notice.Notice {
	return notice.New("Nomad has not stored all of the object", "Nomad accepted %s, but shows something else for %s. Either its release "+
		"is too old for that, or someone else has just written it. The next plan shows the difference.",
		name, strings.Join(arguments, ", "))
}

func (t *objectType[M, T]) wouldErase(name string, erased []string) *notice.Notice {
	riddance := "apply with -replace"
	if t.Storage != nil {
		riddance = "apply with any value first, and then without"
	}
	return notice.New("Refusing to erase a secret",
		"Nomad has %s with %s. It shows that to nobody, and erases it at any write that lacks it. "+
			"Nothing was changed. Add the secret to the configuration or, to be rid of it, %s.",
		name, strings.Join(erased, " and "), riddance)
}

func mayErase(name string, arguments []string) *notice.Notice {
	argument := strings.Join(arguments, " and ")
	return notice.New("Refusing to erase a secret", "Terraform has adopted %s, and Nomad does not show whether it has %s, which any write "+
		"without them erases. Set %[2]s, or its _wo form. If there are none, or they are to go, write %[2]s = {}.", name, argument)
}

func restored(v verdict, name string) *notice.Notice {
	if v == fillIn {
		return notice.New("A built-in object was set up", "This plan was made without Nomad, where %s turned out to be "+
			"as in a new cluster. It was written again.", name)
	}
	return notice.New("A missing object was created", "This plan was made without Nomad, which turned out not to have %s. "+
		"It was created again.", name)
}

func (t *objectType[M, T]) existsAlready(key store.ObjectKey, found finding) *notice.Notice {
	consequence := "A create would overwrite it"
	if found.holdsData {
		consequence = "A destroy of this resource would delete its data"
	}
	return notice.New("The object exists already", "Nomad already has %s%s. %s, so it was left as it is.\n\n%s",
		t.Store.Describe(key), listed(", which differs in: ", found.differences, ""), consequence, t.importAdvice(key))
}

func (t *objectType[M, T]) importAdvice(key store.ObjectKey) string {
	return "To manage the existing one, add this import block, with the resource's name:\n\n" +
		notice.ImportByID(typePrefix+t.Name, t.Identity.importID(key)) +
		"\n\nOtherwise choose another name. If you have renamed its resource, add a moved block."
}

func overwritesBuiltIn(name string, differences []string) *notice.Notice {
	return notice.New("Settings of a built-in object will be overwritten", "Someone has set up %s, and apply overwrites its %s. "+
		"To see the values in a plan, import it.", name, strings.Join(differences, ", "))
}

func leftInPlace(name string) *notice.Notice {
	return notice.New("Left in place", "Another resource, or this one's replacement, holds %s now, so it was not deleted.", name)
}

func misplaced(stored, wanted string) *notice.Notice {
	return notice.New("The object is stored under another name", "This resource holds %s, but its arguments stand for %s. "+
		"Its next change moves it there, by a replacement. To move it now, apply with -replace.", stored, wanted)
}

// listed is empty without names.
func listed(before string, names []string, after string) string {
	if len(names) == 0 {
		return ""
	}
	return before + strings.Join(names, ", ") + after
}
