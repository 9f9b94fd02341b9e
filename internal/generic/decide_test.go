package generic

import (
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

var (
	asSeen       = store.ObjectStamp{CreateIndex: 5, ModifyIndex: 7, CreateTime: 50, ModifyTime: 70}
	rewritten    = store.ObjectStamp{CreateIndex: 5, ModifyIndex: 9, CreateTime: 50, ModifyTime: 90}
	madeAnew     = store.ObjectStamp{CreateIndex: 9, ModifyIndex: 9, CreateTime: 90, ModifyTime: 90}
	otherCluster = store.ObjectStamp{CreateIndex: 5, ModifyIndex: 7, CreateTime: 51, ModifyTime: 71}
	indexOnly    = store.ObjectStamp{ModifyIndex: 7}

	outage = marks{sight: phase.Unreachable}
)

func TestDecideUpdate(t *testing.T) {
	edit := updateRequest{edited: true}
	for name, c := range map[string]struct {
		evidence evidence
		intent   updateRequest
		want     verdict
	}{
		"an edit":                     {evidence{seen: asSeen, live: &asSeen}, edit, write},
		"an edit, written since":      {evidence{seen: asSeen, live: &rewritten, differs: true}, edit, refuseChanged},
		"written since, but the same": {evidence{seen: asSeen, live: &rewritten}, edit, write},
		"written since, just as planned": {
			evidence{seen: asSeen, live: &rewritten, differs: true}, updateRequest{edited: true, reached: true}, write,
		},
		"an edit, deleted since":      {evidence{seen: asSeen}, edit, refuseDeleted},
		"a token whose role has gone": {evidence{seen: asSeen, live: &asSeen, differs: true, assigned: true}, edit, write},
		"a token, written since":      {evidence{seen: asSeen, live: &rewritten, differs: true, assigned: true}, edit, refuseChanged},
		"a token, never seen":         {evidence{live: &asSeen, differs: true, assigned: true}, edit, refuseChanged},

		"a volume that a job has claimed": {evidence{seen: asSeen, live: &rewritten, indexChangesOnClaim: true}, edit, write},
		"a host volume, changed since": {
			evidence{seen: asSeen, live: &rewritten, differs: true, assigned: true, indexChangesOnClaim: true}, edit, refuseChanged,
		},

		"blind, missing":               {evidence{marks: outage, seen: asSeen}, updateRequest{}, createAgain},
		"blind, missing, an edit":      {evidence{marks: outage, seen: asSeen}, edit, createAgain},
		"blind, missing, its ID known": {evidence{marks: outage, seen: asSeen}, updateRequest{keepsAssigned: true}, refuseAssigned},
		"blind, unchanged":             {evidence{marks: outage, seen: asSeen, live: &asSeen}, updateRequest{reached: true}, keep},
		"blind, changed outside": {
			evidence{marks: outage, seen: asSeen, live: &rewritten, differs: true}, updateRequest{}, keepAndWarn,
		},
		"blind, an edit":              {evidence{marks: outage, seen: asSeen, live: &asSeen}, edit, write},
		"blind, an edit and a change": {evidence{marks: outage, seen: asSeen, live: &otherCluster, differs: true}, edit, refuseChanged},
		"blind, built in, pristine": {
			evidence{marks: outage, seen: asSeen, live: &madeAnew, differs: true}, updateRequest{builtIn: true}, fillIn,
		},
		"blind, built in, set": {
			evidence{marks: outage, seen: asSeen, live: &rewritten, differs: true}, updateRequest{builtIn: true}, keepAndWarn,
		},
		"blind, new but not built in": {
			evidence{marks: outage, seen: asSeen, live: &madeAnew, differs: true}, updateRequest{}, keepAndWarn,
		},

		"write-only, an edit": {evidence{seen: asSeen, live: &asSeen, contentIsWriteOnly: true}, edit, write},
		"write-only, written since": {
			evidence{seen: asSeen, live: &rewritten, contentIsWriteOnly: true}, edit, refuseChanged,
		},
		"write-only, another cluster": {
			evidence{marks: outage, seen: asSeen, live: &otherCluster, contentIsWriteOnly: true}, edit, refuseChanged,
		},
		"write-only, only an index": {
			evidence{marks: outage, seen: indexOnly, live: &asSeen, contentIsWriteOnly: true}, edit, write,
		},
		"write-only, never seen":      {evidence{marks: outage, live: &asSeen, contentIsWriteOnly: true}, edit, refuseUnseen},
		"write-only, never refreshed": {evidence{live: &asSeen, contentIsWriteOnly: true}, edit, write},
		"write-only, blind, written": {
			evidence{marks: outage, seen: asSeen, live: &rewritten, contentIsWriteOnly: true}, updateRequest{reached: true}, keepAndWarn,
		},
		"write-only, drift": {
			evidence{marks: marks{outdated: true}, seen: asSeen, live: &asSeen, contentIsWriteOnly: true}, updateRequest{}, write,
		},
		"write-only, drift and more": {
			evidence{marks: marks{outdated: true}, seen: asSeen, live: &rewritten, contentIsWriteOnly: true}, updateRequest{},
			refuseChanged,
		},
		"write-only, blind, older drift": {
			evidence{marks: marks{sight: phase.Unknown, outdated: true}, seen: asSeen, live: &asSeen, contentIsWriteOnly: true},
			updateRequest{}, keepAndWarn,
		},
		"leftovers":          {evidence{marks: marks{hasLeftovers: true}, seen: asSeen, live: &asSeen}, updateRequest{}, keep},
		"leftovers, deleted": {evidence{marks: marks{hasLeftovers: true}, seen: asSeen}, updateRequest{}, refuseDeleted},
	} {
		if got := decideUpdate(c.evidence, c.intent); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecideDelete(t *testing.T) {
	for name, c := range map[string]struct {
		evidence evidence
		want     verdict
	}{
		"as seen":                   {evidence{seen: asSeen, live: &asSeen}, remove},
		"blind, a volume, released": {evidence{marks: outage, seen: asSeen, live: &rewritten, indexChangesOnClaim: true}, remove},
		"blind, a volume, changed": {
			evidence{marks: outage, seen: asSeen, live: &rewritten, differs: true, assigned: true, indexChangesOnClaim: true},
			refuseChanged,
		},
		"gone already":                   {evidence{marks: outage, seen: asSeen}, keep},
		"edited since":                   {evidence{seen: asSeen, live: &rewritten, differs: true}, remove},
		"made anew":                      {evidence{seen: asSeen, live: &madeAnew}, refuseRemade},
		"the same indexes elsewhere":     {evidence{seen: asSeen, live: &otherCluster}, refuseRemade},
		"blind, as seen":                 {evidence{marks: outage, seen: asSeen, live: &asSeen}, remove},
		"blind, written since":           {evidence{marks: outage, seen: asSeen, live: &rewritten}, refuseChanged},
		"blind, same stamp, other words": {evidence{marks: outage, seen: asSeen, live: &asSeen, differs: true}, refuseChanged},
		"blind, its role has gone":       {evidence{marks: outage, seen: asSeen, live: &asSeen, differs: true, assigned: true}, remove},
		"only an index, as seen":         {evidence{marks: outage, seen: indexOnly, live: &asSeen}, remove},
		"only an index, written since":   {evidence{seen: indexOnly, live: &madeAnew}, refuseChanged},
		"blind, never seen":              {evidence{marks: outage, live: &asSeen}, refuseUnseen},
		"never refreshed, the same":      {evidence{live: &asSeen}, remove},
		"never refreshed, different":     {evidence{live: &asSeen, differs: true}, refuseChanged},
	} {
		if got := decideDelete(c.evidence); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecideCreate(t *testing.T) {
	differs := []string{"description"}
	for name, c := range map[string]struct {
		found finding
		want  verdict
	}{
		"equal":                  {finding{}, keep},
		"different":              {finding{differences: differs}, refuseExisting},
		"equal, with data":       {finding{holdsData: true}, refuseExisting},
		"built in":               {finding{differences: differs, builtIn: true}, write},
		"left by its own delete": {finding{differences: differs, isPredecessor: true}, write},
	} {
		if got := decideCreate(c.found); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
