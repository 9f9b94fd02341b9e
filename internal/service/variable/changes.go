package variable

import (
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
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
	for _, key := range stored.KeysOfBoth(old, now) {
		oldValue, existed := old[key]
		value, exists := now[key]
		change := "changed"
		switch {
		case existed == exists && value == oldValue:
			continue
		case isShown(key, tfvalue.Strings(after.ShownItems)):
			change = spell(oldValue, existed) + " -> " + spell(value, exists)
		case !existed:
			change = "added"
		case !exists:
			change = "removed"
		}
		entries = append(entries, "items."+key+": "+change)
	}
	return entries
}

func isShown(key string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return regexp.MustCompile(`^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`) + `$`).MatchString(key)
	})
}

func spell(value string, isSet bool) string {
	if !isSet {
		return notice.Unset
	}
	return notice.OneLine(value)
}
