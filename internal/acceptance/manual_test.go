package acceptance

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/manual"
)

const (
	readme    = "../../README.md"
	changelog = "../../CHANGELOG.md"
	docsDir   = "../../docs"
)

func textOf(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	acctest.Check(t, err)
	return string(text)
}

// filesUnder gives the text of each file that is wanted, by its path.
func filesUnder(t *testing.T, dir string, wanted func(file string) bool) map[string]string {
	t.Helper()
	texts := map[string]string{}
	acctest.Check(t, filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && wanted(filepath.ToSlash(file)) {
			texts[file] = textOf(t, file)
		}
		return err
	}))
	return texts
}

func TestManual_EachTypeHasAPage(t *testing.T) {
	schemas, err := newServer().GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	acctest.Check(t, err)
	for kind, names := range map[string][]string{
		manual.Resources:          slices.Sorted(maps.Keys(schemas.ResourceSchemas)),
		manual.DataSources:        slices.Sorted(maps.Keys(schemas.DataSourceSchemas)),
		manual.EphemeralResources: slices.Sorted(maps.Keys(schemas.EphemeralResourceSchemas)),
		manual.Actions:            slices.Sorted(maps.Keys(schemas.ActionSchemas)),
		manual.Functions:          slices.Sorted(maps.Keys(schemas.Functions)),
		manual.Lists:              slices.Sorted(maps.Keys(schemas.ListResourceSchemas)),
	} {
		acctest.Equal(t, kind+" in manual.Pages", strings.Join(slices.Sorted(maps.Keys(manual.Pages[kind])), " "), strings.Join(names, " "))
	}
}

func TestManual_ReadmeShowsTheExampleThatIsRun(t *testing.T) {
	if !strings.Contains(textOf(t, readme), textOf(t, filepath.Join(examplesDir, "provider", "provider.tf"))) {
		t.Error("the README's example differs from examples/provider")
	}
}

func TestManual_GuidesQuoteTheExamplesThatAreRun(t *testing.T) {
	const all, first = -1, 1
	run := strings.Join(slices.Collect(maps.Values(filesUnder(t, examplesDir, func(string) bool { return true }))), "")
	block := regexp.MustCompile("(?s)```(?:terraform|hcl)\n(.*?)```")
	for guide, checked := range map[string]int{
		"operations.md": all, "pipelines.md": all, "testing.md": all, "policies.md": all, "packs.md": all, "sharing-a-job.md": all,
		"vault.md": all, "secured-cluster.md": all,
		// These go on with fragments, or with a cloud's resources.
		"autoscaled-jobs.md": first, "bootstrapping.md": first, "connecting.md": first, "jobspecs.md": first, "machines.md": first,
		"ownership.md": first, "rollouts.md": first, "variables-and-namespaces.md": first, "volumes.md": first,
	} {
		blocks := block.FindAllStringSubmatch(textOf(t, filepath.Join(docsDir, "guides", guide)), checked)
		if len(blocks) == 0 {
			t.Errorf("%s has no example", guide)
		}
		for _, quoted := range blocks {
			if !strings.Contains(acctest.NewOutput(t, run).Flat, acctest.NewOutput(t, quoted[1]).Flat) {
				t.Errorf("%s has this, which no example has:\n%s", guide, quoted[1])
			}
		}
	}
}

func TestManual_GuidesStayShort(t *testing.T) {
	const limit = 29_000
	words := 0
	for _, text := range filesUnder(t, filepath.Join(docsDir, "guides"), func(string) bool { return true }) {
		words += len(strings.Fields(text))
	}
	if words > limit {
		t.Errorf("the guides have %d words; cut what is said twice, until they have at most %d", words, limit)
	}
}

func TestManual_LinksLeadSomewhere(t *testing.T) {
	pages := filesUnder(t, docsDir, func(string) bool { return true })
	pages[readme], pages[changelog] = textOf(t, readme), textOf(t, changelog)
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.+)$|<a id="(.+)">`)
	dropped := regexp.MustCompile(`[^\w -]`)
	for page, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			_, missing := os.Stat(target)
			if missing != nil ||
				anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
					return h[2] == anchor || strings.ReplaceAll(strings.ToLower(dropped.ReplaceAllString(h[1], "")), " ", "-") == anchor
				}) {
				t.Errorf("%s has the dead link %s", page, found[0])
			}
		}
	}
}

func TestManual_ListsEachErrorAndWarning(t *testing.T) {
	source := strings.Join(slices.Collect(maps.Values(filesUnder(t, "..", func(file string) bool {
		return strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") && !strings.HasPrefix(file, "../dev/") &&
			// A function has a summary too, and its errors have none.
			!strings.HasPrefix(file, "../service/function/")
	}))), "\n")
	var listed []string
	for _, found := range regexp.MustCompile(`\*\*([^*]+)\*\*`).FindAllStringSubmatch(textOf(t,
		filepath.Join(docsDir, "guides", "errors.md")), -1) {
		listed = append(listed, found[1])
		for part := range strings.SplitSeq(found[1], "…") {
			if !strings.Contains(source, strings.TrimSpace(part)) {
				t.Errorf("the page lists %q, which the provider never says", found[1])
			}
		}
	}
	summaries := regexp.MustCompile(`(?:(?:notice\.New|\.notice|Titled|AddError|AddWarning|NewErrorDiagnostic|StringRule)\(`+
		`|AddAttributeError\([\w.]+, |[sS]ummary *[=:] )"([A-Zp][^"]+)"[,\n]`).
		FindAllStringSubmatch(source, -1)
	if len(summaries) < len(listed)/2 {
		t.Fatalf("only %d summaries were found in the source", len(summaries))
	}
	for _, found := range summaries {
		if !slices.ContainsFunc(listed, func(entry string) bool {
			start, end, isOpen := strings.Cut(entry, "…")
			return entry == found[1] || isOpen && strings.HasPrefix(found[1], start) && strings.HasSuffix(found[1], end)
		}) {
			t.Errorf("the page lacks %q", found[1])
		}
	}
}
