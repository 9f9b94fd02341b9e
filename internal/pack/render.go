package pack

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"time"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// Options are all that a rendering depends on, besides the files.
type Options struct {
	// Variables win over VarFiles, of which a later one wins over an earlier.
	Variables map[string]cty.Value
	VarFiles  []string
	// IgnoreUnknownVariables lets a var file set what the pack does not declare.
	IgnoreUnknownVariables bool
	// Now is what the function of that name gives. Without it, that function fails.
	Now *time.Time
	// Env is all that the function env sees.
	Env map[string]string
	// BaseDir is where a template's relative paths start. By default that is the pack's folder.
	BaseDir string
}

// Render gives the text of each job, by its template's name. That of a dependency begins with the alias and a slash.
func Render(ctx context.Context, dir string, options Options) (map[string]string, error) {
	deadline, cancel := context.WithTimeoutCause(ctx, maxTime, errTooSlow)
	defer cancel()
	r := &renderer{env: options.Env, clock: clock{options.Now}, budget: &budget{deadline: deadline}, jobs: map[string]string{}}
	if err := spec.Guarded(deadline, errPanicked, func() error { return r.run(dir, options) }); err != nil {
		return nil, err
	}
	return r.jobs, nil
}

var errPanicked = errors.New("the pack could not be rendered, which is a bug in the provider; please report it")

// A renderer is one call of Render.
type renderer struct {
	env    map[string]string
	clock  clock
	budget *budget
	files  *files
	root   *pack
	// given are the values that the user has set, any of which may be a secret.
	given []cty.Value

	// blank has the functions, and no template.
	blank *template.Template
	// definitions has the templates that each file defines, by the file's path.
	definitions map[string]map[string]*parse.Tree
	// spareHelpers are the definitions of the packs under deps that are disabled or not declared.
	spareHelpers []map[string]*parse.Tree
	// unreadHelper is the first fault among those, which matters only if a job misses a definition.
	unreadHelper error

	jobs map[string]string
}

func (r *renderer) run(dir string, options Options) (err error) {
	r.files, err = openFiles(dir, options.BaseDir)
	if err != nil {
		return err
	}
	packs := &loader{files: r.files}
	r.root, err = packs.load(".", nil)
	if err != nil {
		return err
	}
	if err := r.assign(options); err != nil {
		return err
	}
	spare, unread := packs.loadSpare(r.root)
	r.unreadHelper = unread
	if err := r.parseAll(spare); err != nil {
		return err
	}
	return r.renderAll()
}

func (r *renderer) parseAll(spare []*pack) error {
	r.blank = template.New("").Option("missingkey=zero").Funcs(r.functions()).Funcs(r.hooks())
	r.definitions = map[string]map[string]*parse.Tree{}
	for _, p := range r.root.all() {
		for _, t := range p.templates {
			// Any other template matters only if a job calls what it defines.
			if err := r.define(p, t); err != nil && (t.isJob() || t.isHelper()) {
				return ofThePack(r.explain(err))
			}
		}
	}
	for _, p := range spare {
		for _, t := range p.templates {
			if err := r.define(p, t); err != nil && r.unreadHelper == nil {
				r.unreadHelper = r.explain(err)
			}
			r.spareHelpers = append(r.spareHelpers, r.definitions[t.file])
		}
	}
	return nil
}

func (r *renderer) define(p *pack, t templateFile) error {
	trees, err := r.parse(t.file, t.text)
	if main := trees[t.file]; main != nil {
		// By this name, nomad-pack lets one file call another.
		trees[path.Join(r.root.name, path.Join(p.aliases...), "templates", t.name)] = main
	}
	r.definitions[t.file] = trees
	return err
}

// parse gives the text's own tree under the name, and those that it defines.
func (r *renderer) parse(name, text string) (map[string]*parse.Tree, error) {
	trees, main := map[string]*parse.Tree{}, parse.New(name)
	// A function that is not known here fails only if it is called.
	main.Mode = parse.SkipFuncCheck
	if _, err := main.Parse(text, "[[", "]]", trees); err != nil {
		return nil, err
	}
	in := instrumenter{oldRoots: []string{"my", "nomad_pack", r.root.name}}
	for _, defined := range sortedKeys(trees) {
		if err := in.tree(trees[defined]); err != nil {
			return nil, err
		}
	}
	return trees, nil
}

func (r *renderer) renderAll() error {
	size := 0
	for _, p := range r.root.all() {
		for _, t := range p.templates {
			if !t.isJob() {
				continue
			}
			text, err := r.renderJob(p, t)
			size += len(text)
			name := path.Join(path.Join(p.aliases...), strings.TrimSuffix(t.name, jobSuffix))
			switch {
			case err != nil:
				return r.explain(err)
			case size > maxText:
				return fmt.Errorf("%s: %w", t.file, errTooMuchOutput)
			case !utf8.ValidString(text):
				return fmt.Errorf("%s gives a text that is not UTF-8; save it, and each file that it reads, as UTF-8", t.file)
			case r.jobs[name] != "":
				return fmt.Errorf("with %s, two jobs would be named %q; give the dependency another alias", t.file, name)
			case strings.TrimSpace(text) != "":
				r.jobs[name] = text
			}
		}
	}
	return nil
}

func (r *renderer) renderJob(p *pack, job templateFile) (string, error) {
	layers := slices.Clone(r.spareHelpers)
	// Of two definitions with one name, the nearest wins: that in the job's file, then that in its pack, then its dependencies'.
	for _, packs := range [][]*pack{r.root.all(), p.all()} {
		for _, each := range slices.Backward(packs) {
			for _, t := range each.templates {
				layers = append(layers, r.definitions[t.file])
			}
		}
	}
	dot := p.context(r.files)
	if _, err := r.budget.pay(dot); err != nil {
		return "", err
	}
	return r.execute(r.blank, append(layers, r.definitions[job.file]), job.file, dot)
}

// setCost is the steps that a new set of templates takes, for the copy of its functions.
const setCost = 100

// execute runs one template of a new set, which has all of the base and then of each layer.
func (r *renderer) execute(base *template.Template, layers []map[string]*parse.Tree, name string, dot any) (string, error) {
	set, _ := base.Clone() // It never fails in text/template.
	for _, trees := range layers {
		for defined, tree := range trees {
			_, _ = set.AddParseTree(defined, tree) // Nor does this.
		}
	}
	if err := r.budget.step(setCost + len(layers) + len(set.Templates())); err != nil {
		return "", err
	}
	set.Funcs(template.FuncMap{"tpl": r.budget.metered("tpl", func(text string, dot any) (string, error) { return r.tpl(set, text, dot) })})
	var out boundedText
	err := set.ExecuteTemplate(&out, name, dot)
	if _, hasPosition := errors.AsType[template.ExecError](err); err != nil && !hasPosition {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return strings.ReplaceAll(out.String(), "<no value>", ""), err
}

// tpl renders a text as a template, with all that the calling one could use.
func (r *renderer) tpl(caller *template.Template, text string, dot any) (string, error) {
	// A text takes longer to parse, and more memory, than its size.
	if err := r.budget.step(len(text) / 8); err != nil {
		return "", err
	}
	trees, err := r.parse(tplName, text)
	if err != nil {
		return "", err
	}
	if parse.IsEmptyTree(trees[tplName].Root) {
		// The caller's text of this name would take its place.
		caller = r.blank
	}
	return r.execute(caller, []map[string]*parse.Tree{trees}, tplName, dot)
}

var errTooMuchOutput = overLimit("gives more than the limit of %d MB of text", maxText>>20)

type boundedText struct{ strings.Builder }

func (b *boundedText) Write(text []byte) (int, error) {
	if b.Len()+len(text) > maxText {
		return 0, errTooMuchOutput
	}
	return b.Builder.Write(text)
}
