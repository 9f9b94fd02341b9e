package spec

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// A Body is a part of an HCL jobspec, with its expressions evaluated and its dynamic blocks expanded.
type Body struct {
	Attributes []Attribute
	Blocks     []Block
}

// An Attribute has an Origin if a part of its value is unknown.
type Attribute struct {
	Name  string
	Line  int
	Value cty.Value
	Origin
	// InBraces means that the expression is just { … }. In a driver's config, Nomad takes that for a block.
	InBraces bool
	// Undeclared is a reference such as var.x that made it fail, and Declared are those that would do.
	Undeclared string
	Declared   []string
	// Failure is the kind of error that the expression has. Without one, Needs names what an unknown value lacks, such as "file()".
	Failure string
	Needs   []string
}

// A Block that is Unknown stands for any number of its type. Its body is then only good for checking names.
type Block struct {
	Type   string
	Labels []string
	Line   int
	Body
	Unknown bool
	Origin
	// These two are as for an attribute.
	Failure string
	Needs   []string
}

// A BlockNames says which names are blocks. HCL's JSON syntax cannot be read without it, nor can an overlay be merged.
type BlockNames struct {
	Labels int
	// Repeats means that there may be several, and Keys that the block holds the user's own names.
	Repeats, Keys bool
	Blocks        map[string]BlockNames
}

// A Basis is what an evaluation may rely on besides its input, so that the same arguments always give the same result.
type Basis struct {
	// Calls are as in Spec. A call whose result is another by now gives an unknown value.
	Calls map[string]string
	// SecretVersion stands for the values of SecretVars, which are never used: they may differ between a plan and its apply.
	SecretVersion string
	// WithoutFiles makes unknown all that comes from the file system.
	WithoutFiles bool
	// Strict is for a reading that neither Load nor Nomad backs up. It has Load's errors, and finds the Mistakes.
	// A function that is not known here is then an error.
	Strict bool
}

var errTooManyItems = errors.New("the jobspec has too many blocks and attributes to be read here")

// A File is an HCL jobspec, less its variables and locals.
type File struct {
	Body
	Mistakes []Mistake
}

// Evaluate reads the whole of an HCL jobspec. What it cannot work out is unknown.
func Evaluate(input Input, basis Basis, job BlockNames) (File, error) {
	text := strings.TrimPrefix(input.Text, byteOrderMark)
	body, err := parse(text)
	if err != nil {
		return File{}, discreet(err, !basis.Strict)
	}
	t, err := newTree(text, body, input, basis)
	if err != nil {
		return File{}, err
	}
	done := make(chan File, 1)
	err = within(maxEvaluation, func() error {
		if basis.Strict {
			if err := t.check(body, input); err != nil {
				return discreet(err, false)
			}
		}
		done <- File{t.body(withoutDeclarations(body), BlockNames{Blocks: map[string]BlockNames{"job": job}}, place{}), t.mistakes}
		if t.items > maxItems {
			return errTooManyItems
		}
		return t.budget.overrun
	})
	if err != nil {
		return File{}, err
	}
	return <-done, nil
}

// A tree is one run of Evaluate.
type tree struct {
	*evaluator
	origins
	items         int
	mistakes      []Mistake
	needsOfLocals map[string][]string
}

// A place is inside any number of dynamic blocks.
type place struct {
	iterators scope
	// origin is that of the iterators' unknown parts.
	origin Origin
	needs  []string
}

func newTree(text string, body hcl.Body, input Input, basis Basis) (*tree, error) {
	spent := budgetFor(body)
	content, _, _ := body.PartialContent(fileSchema)
	calls, err := findCalls(body, text)
	if err != nil {
		return nil, err
	}
	input.AllowFS = input.AllowFS || basis.WithoutFiles
	files, err := newFileCalls(calls, input)
	if err != nil {
		return nil, err
	}
	t := &tree{
		origins:       origins{basis: basis, ofLocals: map[string]Origin{}, volatile: anyVolatile(calls)},
		needsOfLocals: map[string][]string{},
	}
	t.evaluator = newEvaluator(text, content.Blocks, t.assign(declarations(content.Blocks), input, spent), calls, files, spent)
	if basis.Strict {
		maps.DeleteFunc(t.functions, func(name string, _ function.Function) bool { return !isPure(name) })
		t.functions["uuidv4"], t.functions["bcrypt"] = onlyNomadKnows, onlyNomadKnows
	}
	for _, site := range files.sites {
		t.functions[site.call.Name] = t.pinned(site)
		if basis.WithoutFiles {
			t.functions[site.call.Name] = withoutDisk(site.function)
		}
	}
	return t, nil
}

func withoutDeclarations(body hcl.Body) hcl.Body {
	native, ok := body.(*hclsyntax.Body)
	if !ok {
		_, rest, _ := body.PartialContent(&hcl.BodySchema{Blocks: fileSchema.Blocks[1:]})
		return rest
	}
	return &hclsyntax.Body{Attributes: native.Attributes,
		Blocks: slices.DeleteFunc(slices.Clone(native.Blocks), func(block *hclsyntax.Block) bool {
			return slices.ContainsFunc(fileSchema.Blocks[1:], func(declaration hcl.BlockHeaderSchema) bool {
				return declaration.Type == block.Type
			})
		})}
}

func (t *tree) body(body hcl.Body, shape BlockNames, at place) (result Body) {
	t.items++
	if t.items > maxItems {
		return result
	}
	attributes := hcl.Attributes{}
	if native, ok := body.(*hclsyntax.Body); ok {
		for name, attribute := range native.Attributes {
			attributes[name] = attribute.AsHCLAttribute()
		}
		for _, block := range native.Blocks {
			if block.Type == "dynamic" && len(block.Labels) == 1 {
				result.Blocks = append(result.Blocks, t.dynamic(block, at)...)
			} else {
				result.Blocks = append(result.Blocks, Block{
					Type: block.Type, Labels: block.Labels, Line: block.TypeRange.Start.Line, Body: t.body(block.Body, shape, at),
				})
			}
		}
	} else {
		result.Blocks, attributes = t.blocksInJSON(body, shape)
	}

	byPosition := func(a, b *hcl.Attribute) int { return cmp.Compare(a.Range.Start.Byte, b.Range.Start.Byte) }
	for _, attribute := range slices.SortedFunc(maps.Values(attributes), byPosition) {
		t.items++
		result.Attributes = append(result.Attributes, t.attribute(attribute, at))
	}
	return result
}

func (t *tree) attribute(attribute *hcl.Attribute, at place) Attribute {
	a := Attribute{Name: attribute.Name, Line: attribute.NameRange.Start.Line}
	_, a.InBraces = attribute.Expr.(*hclsyntax.ObjectConsExpr)
	a.Value, a.Origin, a.Failure = t.valueOf(attribute.Expr, at)
	if a.Failure == "" {
		if !a.Value.IsWhollyKnown() {
			a.Needs = t.needs(attribute.Expr, at)
		}
		return a
	}
	declared := map[string][]string{
		"var": slices.Sorted(maps.Keys(t.vars.Type().AttributeTypes())), "local": slices.Sorted(maps.Keys(t.localExpressions)),
	}
	for _, reference := range attribute.Expr.Variables() {
		names, isDeclarable := declared[reference.RootName()]
		if isDeclarable && len(reference) > 1 {
			if step, byName := reference[1].(hcl.TraverseAttr); byName && !slices.Contains(names, step.Name) {
				a.Undeclared, a.Declared = reference.RootName()+"."+step.Name, names
			}
		}
	}
	return a
}

func (t *tree) valueOf(expression hcl.Expression, at place) (_ cty.Value, _ Origin, failure string) {
	value, diagnostics := t.value(expression, at.iterators)
	if diagnostics.HasErrors() {
		value = cty.DynamicVal
	}
	if value.IsWhollyKnown() {
		return value, "", ""
	}
	return value, t.originOf(expression, at), reasonOf(diagnostics)
}

// blocksInJSON leaves dynamic blocks unknown.
func (t *tree) blocksInJSON(body hcl.Body, shape BlockNames) (blocks []Block, attributes hcl.Attributes) {
	take := func(name string, labels int) hcl.Blocks {
		content, rest, diagnostics := body.PartialContent(&hcl.BodySchema{
			Blocks: []hcl.BlockHeaderSchema{{Type: name, LabelNames: make([]string, labels)}},
		})
		if diagnostics.HasErrors() {
			return nil
		}
		body = rest
		return content.Blocks
	}
	for _, name := range slices.Sorted(maps.Keys(shape.Blocks)) {
		for _, block := range take(name, shape.Blocks[name].Labels) {
			blocks = append(blocks, Block{
				Type: name, Labels: block.Labels, Line: block.DefRange.Start.Line, Body: t.body(block.Body, shape.Blocks[name], place{}),
			})
		}
	}
	for _, block := range take("dynamic", 1) {
		blocks = append(blocks, Block{Type: block.Labels[0], Line: block.DefRange.Start.Line, Unknown: true})
	}
	attributes, _ = body.JustAttributes()
	return blocks, attributes
}

func (t *tree) dynamic(block *hclsyntax.Block, at place) (blocks []Block) {
	made := Block{Type: block.Labels[0], Line: block.TypeRange.Start.Line}
	forEach := block.Body.Attributes["for_each"]
	content := slices.IndexFunc(block.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type == "content" })
	made.Unknown = forEach == nil || content < 0
	if made.Unknown {
		made.Failure = "a dynamic block needs for_each and content"
		return []Block{made}
	}
	collection, origin, failure := t.valueOf(forEach.Expr, at)
	made.Failure = failure
	if collection.IsKnown() && (collection.IsNull() || !collection.CanIterateElements()) {
		made.Failure = "for_each must be a list, a set or a map"
	}
	if !collection.IsWhollyKnown() {
		made.Needs = t.needs(forEach.Expr, at)
	}
	enter := func(iterator cty.Value) place {
		inner := place{iterators: scope{}, origin: at.origin, needs: at.needs}
		maps.Copy(inner.iterators, at.iterators)
		inner.iterators[iteratorOf(block)] = iterator
		if !iterator.IsWhollyKnown() {
			inner.origin, inner.needs = origin, made.Needs
		}
		return inner
	}
	unknown := func() []Block {
		made.Unknown, made.Labels, made.Origin = true, nil, t.originOfBlock(block, at)
		made.Body = t.body(block.Body.Blocks[content].Body, BlockNames{}, enter(cty.DynamicVal))
		return []Block{made}
	}
	if !collection.IsKnown() || collection.IsNull() || !collection.CanIterateElements() || !collection.Length().IsKnown() {
		return unknown()
	}
	for key, element := range collection.Elements() {
		inner, known := enter(cty.ObjectVal(map[string]cty.Value{"key": key, "value": element})), true
		if labels := block.Body.Attributes["labels"]; labels != nil {
			known = t.label(&made, labels.Expr, inner)
		}
		if !known || t.items > maxItems {
			return unknown()
		}
		made.Body = t.body(block.Body.Blocks[content].Body, BlockNames{}, inner)
		blocks = append(blocks, made)
	}
	return blocks
}

// label gives the block its labels, or the reason why they are not known.
func (t *tree) label(block *Block, expression hcl.Expression, at place) (known bool) {
	value, _, failure := t.valueOf(expression, at)
	value, err := convert.Convert(value, cty.List(cty.String))
	switch {
	case failure != "":
		block.Failure = failure
	case err != nil || value.IsNull():
		block.Failure = "labels must be a list of strings"
	case !value.IsWhollyKnown():
		block.Needs = t.needs(expression, at)
	default:
		block.Labels = stringsIn(value)
		return true
	}
	return false
}

func iteratorOf(dynamic *hclsyntax.Block) string {
	if attribute := dynamic.Body.Attributes["iterator"]; attribute != nil {
		return hcl.ExprAsKeyword(attribute.Expr)
	}
	return dynamic.Labels[0]
}
