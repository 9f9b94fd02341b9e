package variable

import (
	"maps"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// changes cannot go by write-only items: they may differ between a plan and its apply, and the state lacks the former ones.
func changes(before, after variableModel) (entries []string) {
	switch was, is := before.contentIsWriteOnly(), after.contentIsWriteOnly(); {
	case was && is && before.ItemsWOVersion.Equal(after.ItemsWOVersion):
		return nil
	case is:
		return []string{"items_wo: replaces all items"}
	case was:
		return []string{"items: replace those of items_wo"}
	}
	old, now := tfvalue.StringMap(before.Items), tfvalue.StringMap(after.Items)
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		oldValue, existed := old[key]
		switch value, exists := now[key]; {
		case !existed:
			entries = append(entries, "items."+key+": added")
		case !exists:
			entries = append(entries, "items."+key+": removed")
		case value != oldValue:
			entries = append(entries, "items."+key+": changed")
		}
	}
	return entries
}
