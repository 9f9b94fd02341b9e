// Package spec reads a jobspec as far as that can be done without a cluster.
//
// It knows the HCL language and Nomad's variables, but no job schema: the
// cluster parses the job, so whatever the cluster accepts is accepted.
package spec

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
)

const byteOrderMark = "\uFEFF"

// Input is a jobspec with all that decides what it means.
type Input struct {
	Text string
	JSON bool

	// Vars are read as `nomad job run -var` reads them. A nil value is not known yet.
	Vars map[string]*string
	// SecretVars are Vars that must not be stored anywhere.
	SecretVars map[string]*string
	// MoreVars means that even the names of some variables are not known yet.
	MoreVars bool

	AllowFS bool
	BaseDir string

	// ShowValues means that the jobspec holds no secret.
	ShowValues bool
}

// WithoutSecretValues keeps the names of SecretVars, as variables that are not known yet.
func (i Input) WithoutSecretValues() Input {
	i.SecretVars = maps.Clone(i.SecretVars)
	for name := range i.SecretVars {
		i.SecretVars[name] = nil
	}
	return i
}

// Spec is what is known of a job before Nomad has seen it.
type Spec struct {
	// Input is what it was loaded from.
	Input Input
	// JSON is the job in the API's form. If it is nil, Nomad parses Source with VarFile.
	JSON []byte
	// Source is the text, with look-up tables in place of the file functions.
	Source  string
	VarFile string

	ID, Namespace, Region, Type Field
	Periodic, Parameterized     bool
	// DynamicKind means that a dynamic block decides one of those two.
	DynamicKind bool
	Multiregion bool

	// Complete is false while a variable is unknown. Source and VarFile are not usable then.
	Complete bool
	// Volatile means that no two parses agree, as with uuidv4().
	Volatile bool
	// Files maps each file that is read to its SHA-256, and any other question about the disk to that of its answer.
	// Calls maps each call of a file function, as one would write it, to a short hash of its result.
	// Both are nil if they depend on a variable that is unknown.
	Files, Calls map[string]string

	// Secret means that the job is built with SecretVars.
	Secret bool
	// ShowValues means that a message may repeat the job's values.
	ShowValues bool

	values, secrets []string
	text            string
	// given are the values of the variables, and the contents of the files.
	given []cty.Value
}

// GivenTexts are all that Source and VarFile hold beyond the jobspec's own text: each string, number and key of the variables,
// and the contents of each file.
func (s *Spec) GivenTexts() (texts []string) {
	for _, value := range s.given {
		for _, part := range cty.DeepValues(value) {
			switch {
			case part.IsNull():
			case part.Type().Equals(cty.String):
				texts = append(texts, part.AsString())
			case part.Type().Equals(cty.Number):
				texts = append(texts, part.AsBigFloat().Text('f', -1))
			case IsMapping(part):
				texts = append(texts, s.keysBeyondText(part)...)
			}
		}
	}
	return texts
}

func (s *Spec) keysBeyondText(mapping cty.Value) (keys []string) {
	for key := range mapping.Elements() {
		if !strings.Contains(s.text, key.AsString()) {
			keys = append(keys, key.AsString())
		}
	}
	return keys
}

// A Field is a top-level setting of the job. Known and empty means that the jobspec omits it.
type Field struct {
	Value string
	Known bool
}

var looksLikePath = regexp.MustCompile(`^[^\n{}"=#]*(\.(nomad|hcl|json|tpl|tmpl|tftpl)|[/\\][^\n{}"=/\\*]+)$`)

// Load reads the input. It touches the file system only with AllowFS.
func Load(input Input) (*Spec, error) {
	jobspec, err := load(input)
	if err != nil {
		return nil, discreet(err, input.ShowValues)
	}
	jobspec.Input = input
	return jobspec, nil
}

func load(input Input) (*Spec, error) {
	text := strings.TrimPrefix(input.Text, byteOrderMark)
	if err := checkText(text); err != nil {
		return nil, err
	}
	switch {
	case input.JSON && len(input.Vars)+len(input.SecretVars) > 0:
		return nil, errors.New("a JSON jobspec has no variables; remove them from the hcl2 block, or remove json = true")
	case input.JSON:
		return loadJSON(text, input.ShowValues)
	}
	return loadHCL(text, input)
}

// CheckText finds the errors of Load that come before an HCL jobspec is parsed.
func CheckText(input Input) error {
	text := strings.TrimPrefix(input.Text, byteOrderMark)
	switch err := checkText(text); {
	case err != nil || !input.JSON:
		return err
	case len(input.Vars) > 0:
		return errors.New("a JSON jobspec has no variables; pass none")
	}
	_, err := loadJSON(text, false)
	return err
}

func checkText(text string) error {
	trimmed := strings.TrimSpace(text)
	switch {
	case tooLarge(text):
		return fmt.Errorf("the jobspec is larger than the limit of %d MB or %d lines; fetch large files with an artifact block",
			maxSize>>20, maxLines)
	case trimmed == "":
		return errors.New("the jobspec is empty; it must hold one job")
	case !utf8.ValidString(text):
		return errors.New("the jobspec is not UTF-8 text; save it as UTF-8")
	case endsLinesInCR(text):
		return errors.New("the jobspec's lines end in CR alone, which Nomad does not take for a line's end; save it with LF or CRLF")
	case len(trimmed) < 4096 && !strings.HasPrefix(trimmed, "//") && looksLikePath.MatchString(trimmed):
		return errors.New(`the jobspec looks like a path, but must be the file's contents; write jobspec = file("PATH")`)
	}
	return nil
}

// CheckSyntax finds the errors that no variable and no setting can mend.
func CheckSyntax(text string, showValues bool) error {
	text = strings.TrimPrefix(text, byteOrderMark)
	if tooLarge(text) || !strings.ContainsAny(text, "{}") || isJSON(text) || endsLinesInCR(text) {
		// Load has more to say about these.
		return nil
	}
	_, err := sharedTree(text)
	return discreet(err, showValues)
}

func endsLinesInCR(text string) bool {
	text = strings.TrimSpace(text)
	return !strings.Contains(text, "\n") && strings.Contains(text, "\r") && !isJSON(text)
}

func isJSON(text string) bool {
	return isJSONObject(text) || strings.HasPrefix(strings.TrimSpace(text), "[")
}

// CheckPublic fails if name, which Terraform's state has to hold, comes from a secret variable.
func (s *Spec) CheckPublic(what, name string) error {
	for _, secret := range s.secrets {
		if secret != "" && strings.Contains(name, secret) && !strings.Contains(s.text, name) {
			return fmt.Errorf("the %s is built from a variable in vars_wo, but has to be kept in state; move that variable to vars", what)
		}
	}
	return nil
}
