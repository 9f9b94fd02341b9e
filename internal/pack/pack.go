// Package pack renders a Nomad pack from a local folder.
//
// A pack is someone else's code. It gets no network, no clock, no randomness, no files but its own, and a budget.
package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

const (
	// maxPacks counts a pack with all its dependencies. It ends a circle of links.
	maxPacks  = 200
	jobSuffix = ".nomad.tpl"
)

// A pack is the one that is rendered, or a dependency of it.
type pack struct {
	// dir is its folder within the outermost pack's.
	dir  string
	name string
	// aliases lead to it from the outermost pack, which has none.
	aliases      []string
	metadata     map[string]cty.Value
	variables    map[string]*variable
	templates    []templateFile
	dependencies []*pack
}

type templateFile struct {
	// file is its path within the outermost pack, and name that within its own folder of templates.
	file, name string
	text       string
}

func (t templateFile) isHelper() bool   { return strings.HasPrefix(t.name, "_") }
func (t templateFile) isTemplate() bool { return t.isHelper() || strings.HasSuffix(t.name, ".tpl") }
func (t templateFile) isJob() bool      { return !t.isHelper() && strings.HasSuffix(t.name, jobSuffix) }

// all gives the pack, and then each of its dependencies with theirs.
func (p *pack) all() []*pack {
	packs := []*pack{p}
	for _, dependency := range p.dependencies {
		packs = append(packs, dependency.all()...)
	}
	return packs
}

func (p *pack) alias() string { return p.aliases[len(p.aliases)-1] }

// dependency is nil if the pack has none of that alias.
func (p *pack) dependency(alias string) *pack {
	if at := slices.IndexFunc(p.dependencies, func(d *pack) bool { return d.alias() == alias }); at >= 0 {
		return p.dependencies[at]
	}
	return nil
}

// A loader reads one pack with its dependencies.
type loader struct {
	files *files
	packs int
}

func (l *loader) countPack() error {
	l.packs++
	if l.packs > maxPacks {
		return fmt.Errorf("the pack has more than the limit of %d dependencies; check that none leads back to itself", maxPacks)
	}
	return nil
}

func (l *loader) load(dir string, aliases []string) (*pack, error) {
	if err := l.countPack(); err != nil {
		return nil, err
	}
	p := &pack{dir: dir, aliases: aliases, metadata: map[string]cty.Value{}}
	metadata, err := l.document(path.Join(dir, "metadata.hcl"))
	if err != nil {
		return nil, err
	}
	if err := l.readMetadata(p, metadata); err != nil {
		return nil, err
	}
	variables, err := l.document(path.Join(dir, "variables.hcl"))
	if err == nil {
		p.variables, err = declarations(variables)
		err = ofThePack(err)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return p, l.readTemplates(p, "", templateFile.isTemplate)
}

// loadSpare gives the packs under deps, at any depth, that are disabled or not declared. They have only their helpers.
// It goes on after a fault, and gives the first.
func (l *loader) loadSpare(p *pack) (spare []*pack, first error) {
	entries, err := l.files.list(path.Join(p.dir, "deps"))
	if !errors.Is(err, fs.ErrNotExist) {
		first = err
	}
	for _, entry := range entries {
		if !entry.isDir {
			continue
		}
		child := &pack{dir: path.Join(p.dir, "deps", entry.name), aliases: append(slices.Clone(p.aliases), entry.name)}
		declared := slices.IndexFunc(p.dependencies, func(d *pack) bool { return d.dir == child.dir })
		if declared >= 0 {
			child = p.dependencies[declared]
		} else {
			if err := l.countPack(); err != nil {
				return spare, cmp.Or(first, err)
			}
			first = cmp.Or(first, l.readTemplates(child, "", templateFile.isHelper))
			spare = append(spare, child)
		}
		below, err := l.loadSpare(child)
		// The nearer helper comes later, and wins.
		spare, first = append(below, spare...), cmp.Or(first, err)
	}
	return spare, first
}

func (l *loader) document(file string) (*spec.Document, error) {
	text, err := l.files.source(file)
	if err != nil {
		return nil, err
	}
	document, err := spec.ParsePublicDocument(text, file)
	return document, ofThePack(err)
}

func (l *loader) readMetadata(p *pack, document *spec.Document) error {
	var dependencies []cty.Value
	for _, block := range document.Body.Blocks {
		settings := map[string]cty.Value{}
		for _, name := range sortedKeys(block.Body.Attributes) {
			value, err := document.Value(block.Body.Attributes[name].Expr)
			if err != nil {
				return ofThePack(err)
			}
			settings[name] = value
		}
		if block.Type != "dependency" {
			p.metadata[block.Type] = cty.ObjectVal(settings)
			continue
		}
		described, err := l.readDependency(p, block, settings)
		if err != nil {
			return err
		}
		dependencies = append(dependencies, described)
	}
	p.metadata["dependencies"] = cty.TupleVal(dependencies)
	if about, found := p.metadata["pack"]; found {
		p.name = textOf(about.AsValueMap()["name"])
	}
	if p.name == "" {
		return fmt.Errorf(`%s names no pack; it needs pack { name = "…" }`, path.Join(p.dir, "metadata.hcl"))
	}
	return nil
}

// textOf is empty for a value that is omitted, or is no text.
func textOf(value cty.Value) string {
	if value.IsNull() {
		return ""
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil {
		return ""
	}
	return text.AsString()
}

// readDependency gives what a template sees of it in the metadata.
func (l *loader) readDependency(p *pack, block *hclsyntax.Block, settings map[string]cty.Value) (cty.Value, error) {
	if len(block.Labels) != 1 {
		return cty.NilVal, spec.ErrorAt(block.DefRange(), `write it as dependency "NAME" { … }`)
	}
	name, alias, enabled := block.Labels[0], textOf(settings["alias"]), textOf(settings["enabled"]) != "false"
	if alias == "" {
		alias = name
	}
	settings["name"], settings["enabled"] = cty.StringVal(name), cty.BoolVal(enabled)
	described := cty.ObjectVal(map[string]cty.Value{alias: cty.ObjectVal(settings)})
	if !enabled {
		return described, nil
	}
	if p.dependency(alias) != nil || alias == selfKey {
		return cty.NilVal, spec.ErrorAt(block.DefRange(), "the name %q is taken; give this dependency an alias", alias)
	}
	dir := path.Join(p.dir, "deps", name)
	if _, err := l.files.resolve(l.files.inPack(path.Join(dir, "metadata.hcl"))); errors.Is(err, fs.ErrNotExist) {
		return cty.NilVal, spec.ErrorAt(block.DefRange(), "the dependency %q is not in %s, and the provider downloads nothing; "+
			`run "nomad-pack deps vendor" in the pack's folder, or copy it there`, name, dir)
	}
	dependency, err := l.load(dir, append(slices.Clone(p.aliases), alias))
	p.dependencies = append(p.dependencies, dependency)
	return described, err
}

// readTemplates reads one folder within templates, and those in it.
func (l *loader) readTemplates(p *pack, folder string, wanted func(templateFile) bool) error {
	entries, err := l.files.list(path.Join(p.dir, "templates", folder))
	if folder == "" && errors.Is(err, fs.ErrNotExist) {
		// A pack may be no more than its dependencies.
		return nil
	}
	for _, entry := range entries {
		t := templateFile{name: path.Join(folder, entry.name)}
		t.file = path.Join(p.dir, "templates", t.name)
		switch {
		case err != nil:
			return err
		case entry.isDir:
			err = l.readTemplates(p, t.name, wanted)
		case wanted(t):
			t.text, err = l.files.source(t.file)
			p.templates = append(p.templates, t)
		}
	}
	return err
}
