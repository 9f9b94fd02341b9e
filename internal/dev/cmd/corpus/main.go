// Corpus applies every job in a folder, and compares each with what Nomad's CLI registers and with its own plan.
// It also decodes and overlays each, and renders and applies a folder of packs.
//
// The jobs name real images and commands, so they only ever reach servers without clients.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
)

var (
	jobBlock = regexp.MustCompile(`(?m)^\x{FEFF}?\s*job\s+\S+.*\{`)
	jobJSON  = regexp.MustCompile(`(?i)^\x{FEFF}?\s*\{[\s\S]*"TaskGroups"`)
)

type jobFile struct {
	path string
	json bool
}

var (
	jobspecs = flag.String("jobspecs", "", "a folder of jobspecs")
	packs    = flag.String("packs", "", "a folder of packs, each of which may have an expected.json")
)

func main() {
	flag.Parse()
	lab.Main(run)
}

func run(ctx context.Context, l *lab.Lab) error {
	if *jobspecs == "" && *packs == "" {
		return errors.New("name a folder of jobspecs, one of packs, or both: make corpus JOBSPECS=DIR PACKS=DIR")
	}
	if err := l.Build(ctx); err != nil {
		return err
	}
	c := &comparer{lab: l, regions: map[string]*region{}}
	var failures []error
	if *jobspecs != "" {
		failures = append(failures, c.checkJobspecs(ctx, *jobspecs))
	}
	if *packs != "" {
		failures = append(failures, c.checkPacks(ctx, *packs))
	}
	return errors.Join(failures...)
}

func (c *comparer) checkJobspecs(ctx context.Context, folder string) error {
	dir, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	files, err := findJobs(dir)
	if err != nil {
		return err
	}
	var jobs tally
	for _, file := range files {
		name, _ := filepath.Rel(dir, file.path)
		err := c.compare(ctx, file)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		jobs.add(name, err)
	}
	fmt.Printf("%d jobs: %s; the plan knew all of task_groups for %d\n", len(files), jobs, c.foreseen)
	return jobs.verdict()
}

// A tally counts outcomes, and prints those that are no match.
type tally struct{ matched, refused, failed int }

func (t *tally) add(name string, err error) {
	reason, isRefusal := errors.AsType[refusal](err)
	switch {
	case isRefusal:
		t.refused++
		fmt.Printf("refused by Nomad  %s: %.200s\n", name, strings.Join(strings.Fields(string(reason)), " "))
	case err != nil:
		t.failed++
		fmt.Printf("FAILED            %s: %v\n", name, err)
	default:
		t.matched++
	}
}

func (t tally) String() string {
	return fmt.Sprintf("%d match, %d refused by Nomad itself, %d failed", t.matched, t.refused, t.failed)
}

func (t tally) verdict() error {
	if t.failed > 0 || t.matched == 0 {
		return errors.New("everything that Nomad takes must match, and there must be one")
	}
	return nil
}

func findJobs(dir string) (files []jobFile, err error) {
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".nomad", ".hcl", ".json", ".job"}, filepath.Ext(path)) {
			return err
		}
		text, err := os.ReadFile(path)
		if isJSON := jobJSON.Match(text); isJSON || jobBlock.Match(text) {
			files = append(files, jobFile{path: path, json: isJSON})
		}
		return err
	})
	return files, err
}
