package generic

import (
	"fmt"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// These name objects, arguments and keys, but never a value.

// notice has the type's noun in place of the summary's %s.
func (t *objectType[M, T]) notice(summary, format string, args ...any) *notice.Notice {
	return notice.New(fmt.Sprintf(summary, nounOf(t.Name)), format, args...)
}

func (t *objectType[M, T]) refusal(v verdict, name string, changes []string) *notice.Notice {
	switch v {
	case refuseDeleted:
		return t.notice("The %s was changed outside Terraform",
			"Someone deleted %s after this plan was made. Nothing was changed. Plan again to create it anew.", name)
	case refuseRemade:
		return t.notice("The %s is not the one that Terraform saw",
			"Either %s was made anew, or the address now leads to another cluster. "+
				"Nothing was deleted. Check the address, and plan again.", name)
	case refuseAssigned:
		return t.notice("The %s is gone", "Nomad no longer has %s. A new one would get another ID, but this plan has passed the old "+
			"one on. Nothing was changed. Plan again to create it anew.", name)
	case refuseUnseen:
		return t.notice("The %s cannot be recognised", "This plan was made without Nomad, and the state has too little detail to be "+
			"sure that %s is still the same one. Nothing was changed. Plan again now that Nomad answers.", name)
	}
	return t.notice("The %s was changed outside Terraform",
		"Someone has written %s since Terraform last saw it%s, or the address now leads to another cluster. "+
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

func (t *objectType[M, T]) onlyElsewhere(name string) *notice.Notice {
	return t.notice("The %s has not reached this region", "Another region has %s, but this one does not show it yet, so it is of "+
		"no use here. It stays in the state. Check the replication from the authoritative region.", name)
}

func (t *objectType[M, T]) expiredUnseen(name string) *notice.Notice {
	return t.notice("The %s has expired", "This plan did not see that %s has expired, so it was kept. The next plan replaces it.",
		name)
}

func (t *objectType[M, T]) notStored(name string, arguments []string) *notice.Notice {
	return t.notice("Nomad has not stored all of the %s", "Nomad accepted %s, but shows something else for %s. Either its release "+
		"is too old for that, or someone else has just written it. The next plan shows the difference.",
		name, strings.Join(arguments, ", "))
}

func (t *objectType[M, T]) wouldErase(name string, erased []string) *notice.Notice {
	riddance := "apply with -replace"
	if t.Storage != nil {
		riddance = "apply with any value first, and then without"
	}
	return notice.New("Refusing to erase a secret",
		"Nomad has %s with %s. Nomad never shows that secret again, and erases it at any write that lacks it. Nothing was changed. Add "+
			"the secret to the configuration, outside ignore_changes, or, to be rid of it, %s.",
		name, strings.Join(erased, " and "), riddance)
}

func mayErase(name string, arguments []string) *notice.Notice {
	argument := strings.Join(arguments, " and ")
	return notice.New("Refusing to erase a secret",
		"Terraform did not create %s, and Nomad does not show whether it has %s. A write without them would erase them. "+
			"Set %[2]s, or its _wo form. If there are none, or they are to go, write %[2]s = {}.", name, argument)
}

func (t *objectType[M, T]) restored(v verdict, name string) *notice.Notice {
	if v == fillIn {
		return t.notice("The %s was set up again", "This plan was made without Nomad, where %s turned out to be "+
			"as in a new cluster. It was written again.", name)
	}
	return t.notice("The %s was missing, and was created again", "This plan was made without Nomad, which turned out not to have %s. "+
		"It was created again.", name)
}

func (t *objectType[M, T]) existsAlready(key store.ObjectKey, found finding) *notice.Notice {
	if !found.holdsData {
		return notice.NameTaken(nounOf(t.Name), t.Store.Describe(key), found.differences, t.importBlock(key))
	}
	return t.notice("The %s exists already", "Nomad already has %s%s. A destroy of this resource would delete its data, so it was left as "+
		"it is.\n\n%s", t.Store.Describe(key), listed(", which differs in: ", found.differences, ""),
		notice.ImportAdvice(nounOf(t.Name), t.importBlock(key)))
}

func (t *objectType[M, T]) importBlock(key store.ObjectKey) string {
	return notice.ImportByID(typePrefix+t.Name, t.Identity.importID(key))
}

func mayBeRenamed(volume string) *notice.Notice {
	return notice.New("A volume may have been renamed", "This plan deletes %s with all its data, and creates a volume whose name is not "+
		"known yet. If that is the same volume, as after the rename of a module, add a moved block:\n\n%s\n\n"+
		"If you do mean to delete the data, do that in an apply of its own, with -target and the old resource's address.",
		volume, notice.MovedBlock)
}

func (t *objectType[M, T]) overwritesBuiltIn(name string, differences []string) *notice.Notice {
	return t.notice("Settings of the %s will be overwritten", "Someone has set up %s, and apply overwrites its %s. "+
		"To see the values in a plan, import it.", name, strings.Join(differences, ", "))
}

func leftInPlace(name string) *notice.Notice {
	return notice.New("Left in place", "Another resource, or this one's replacement, manages %s now, so it was not deleted.", name)
}

func (t *objectType[M, T]) misplaced(stored, wanted string) *notice.Notice {
	return t.notice("The %s is stored under another name", "This resource manages %s, but its arguments name %s. Its next change "+
		"deletes the first and writes the second. To do that now, apply with -replace.", stored, wanted)
}

// listed is empty without names.
func listed(before string, names []string, after string) string {
	if len(names) == 0 {
		return ""
	}
	return before + strings.Join(names, ", ") + after
}
