package spec

import (
	"cmp"
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

var (
	fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "job", LabelNames: []string{"name"}},
		{Type: "variable", LabelNames: []string{"name"}},
		{Type: "variables"},
		{Type: "locals"},
	}}
	headSchema = &hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "id"}, {Name: "namespace"}, {Name: "region"}, {Name: "type"}},
		Blocks: []hcl.BlockHeaderSchema{
			{Type: "periodic"}, {Type: "parameterized"}, {Type: "multiregion"}, {Type: "dynamic", LabelNames: []string{"type"}},
		},
	}
)

// A parsedFile is an HCL jobspec with one job.
type parsedFile struct {
	body   hcl.Body
	blocks hcl.Blocks
	job    *hcl.Block
	spent  *budget
}

func parseFile(text string) (parsedFile, error) {
	body, err := parse(text)
	if err != nil {
		return parsedFile{}, err
	}
	spent := budgetFor(body)
	blocks, job, err := topLevel(body)
	return parsedFile{body, blocks, job, spent}, err
}

func topLevel(body hcl.Body) (blocks hcl.Blocks, job *hcl.Block, err error) {
	content, _, diagnostics := body.PartialContent(fileSchema)
	if diagnostics.HasErrors() {
		return nil, nil, asError(diagnostics)
	}
	job, err = onlyJob(content.Blocks)
	return content.Blocks, job, err
}

func loadHCL(text string, input Input) (*Spec, error) {
	file, err := parseFile(text)
	if err != nil {
		return nil, err
	}
	body, spent := file.body, file.spent
	variables, err := assignVariables(file.blocks, input, spent)
	err = cmp.Or(spent.overrun, err)
	if err != nil {
		return nil, err
	}
	calls, err := findCalls(body, text)
	if err != nil {
		return nil, err
	}
	files, err := newFileCalls(calls, input)
	if err != nil {
		return nil, err
	}

	if native, ok := body.(*hclsyntax.Body); ok && len(files.sites) > 0 {
		files.markConditional(native)
	}

	jobspec := &Spec{
		Source: text, VarFile: variables.file, Complete: variables.complete, Volatile: anyVolatile(calls),
		Secret: len(input.SecretVars) > 0, ShowValues: input.ShowValues && len(input.SecretVars) == 0,
		values: variables.texts, secrets: variables.secrets, given: variables.given, text: text,
	}
	evaluator := newEvaluator(text, file.blocks, variables.values, calls, files, spent)
	if err := within(maxEvaluation, func() error { return jobspec.evaluate(file.job, evaluator) }); err != nil {
		return nil, err
	}
	return jobspec, nil
}

func (s *Spec) evaluate(job *hcl.Block, e *evaluator) error {
	if err := s.readFiles(job, e); err != nil {
		return errors.New(s.Scrubber().Scrub(err.Error()))
	}
	err := s.readHead(job, e)
	return cmp.Or(e.budget.overrun, err)
}

// readFiles goes as far as it can while a variable is unknown, so that a plan can still show the files.
func (s *Spec) readFiles(job *hcl.Block, e *evaluator) (err error) {
	if len(e.files.sites) > 0 {
		err = e.reachFileCalls(job)
	}
	switch {
	case err != nil && s.Complete:
		return err
	case err != nil || !s.Complete && e.files.partial:
		// A file that is missing may be written by the same apply.
		return nil
	}
	s.Calls, s.Files = e.files.hashes(), e.files.digests()
	s.given = append(s.given, e.files.contents()...)
	if s.Complete {
		s.Source, err = e.files.inline(s.text)
	}
	return err
}

func onlyJob(blocks hcl.Blocks) (*hcl.Block, error) {
	switch jobs := blocks.OfType("job"); len(jobs) {
	case 0:
		return nil, errors.New(`the jobspec has no job; it must hold one block of the form job "NAME" { … }`)
	case 1:
		return jobs[0], nil
	default:
		return nil, ErrorAt(jobs[1].DefRange, "a second job begins here; give each job a nomad_job of its own")
	}
}

func (s *Spec) readHead(job *hcl.Block, e *evaluator) error {
	// Whatever is wrong inside the job is for Nomad to say.
	head, _, _ := job.Body.PartialContent(headSchema)
	field := func(name string) Field {
		attribute := head.Attributes[name]
		if attribute == nil {
			return Field{Known: true}
		}
		value, diagnostics := e.value(attribute.Expr, nil)
		value, err := convert.Convert(value, cty.String)
		switch {
		case err != nil || diagnostics.HasErrors() || !value.IsKnown():
			return Field{}
		case value.IsNull():
			return Field{Known: true}
		}
		return Field{value.AsString(), true}
	}
	s.ID, s.Namespace, s.Region, s.Type = field("id"), field("namespace"), field("region"), field("type")
	if s.ID == (Field{Known: true}) {
		s.ID.Value = job.Labels[0]
	}
	s.Periodic = len(head.Blocks.OfType("periodic")) > 0
	s.Parameterized = len(head.Blocks.OfType("parameterized")) > 0
	s.Multiregion = len(head.Blocks.OfType("multiregion")) > 0
	for _, block := range head.Blocks.OfType("dynamic") {
		s.DynamicKind = s.DynamicKind || block.Labels[0] == "periodic" || block.Labels[0] == "parameterized"
	}
	return errors.Join(
		s.CheckPublic("job's ID", s.ID.Value), s.CheckPublic("namespace", s.Namespace.Value), s.CheckPublic("region", s.Region.Value))
}
