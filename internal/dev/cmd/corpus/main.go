// Corpus applies every job in a folder, and compares each with what Nomad's CLI registers and with its own plan.
//
// The jobs name real images and commands, so they only ever reach servers without clients.
package main

import (
	"context"
	"errors"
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

func main() { lab.Main(run) }

func run(ctx context.Context, l *lab.Lab) error {
	if len(os.Args) != 2 || os.Args[1] == "" {
		return errors.New("name a folder of jobspecs: make corpus JOBSPECS=DIR")
	}
	dir, err := filepath.Abs(os.Args[1])
	if err != nil {
		return err
	}
	files, err := findJobs(dir)
	if err != nil {
		return err
	}
	if err := l.Build(ctx); err != nil {
		return err
	}

	comparer := &comparer{lab: l, regions: map[string]*region{}}
	matched, refused, failed := 0, 0, 0
	for _, file := range files {
		name, _ := filepath.Rel(dir, file.path)
		err := comparer.compare(ctx, file)
		reason, isRefusal := errors.AsType[refusal](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case isRefusal:
			refused++
			fmt.Printf("refused by Nomad  %s: %.200s\n", name, strings.Join(strings.Fields(string(reason)), " "))
		case err != nil:
			failed++
			fmt.Printf("FAILED            %s: %v\n", name, err)
		default:
			matched++
		}
	}
	fmt.Printf("%d jobs: %d match, %d refused by Nomad itself, %d failed; the plan knew all of task_groups for %d\n",
		len(files), matched, refused, failed, comparer.foreseen)
	if failed > 0 || matched == 0 {
		return errors.New("every job that Nomad takes must match, and there must be one")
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
			files = append(files, jobFile{path, isJSON})
		}
		return err
	})
	return files, err
}
