package spec

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// jsonHead is the little of the API's form that names a job.
type jsonHead struct {
	ID, Namespace, Region, Type             string
	Periodic, ParameterizedJob, Multiregion *struct{}
}

func loadJSON(text string, showValues bool) (*Spec, error) {
	if first := strings.TrimSpace(text)[0]; first != '{' && first != '[' {
		return nil, errors.New("json = true is set, but the jobspec is not a JSON object; if it is HCL, remove json = true")
	}
	job, head, err := unwrapJSON(text)
	if err != nil {
		return nil, err
	}
	if head.ID == "" {
		return nil, errors.New(`the JSON jobspec has no "ID"; json = true takes the API's form, which "nomad job run -output" prints. ` +
			"For HCL's own JSON syntax, remove json = true")
	}
	return &Spec{
		JSON: job, Source: text, Complete: true, ShowValues: showValues, Files: map[string]string{}, Calls: map[string]string{},
		ID: Field{head.ID, true}, Namespace: Field{head.Namespace, true}, Region: Field{head.Region, true}, Type: Field{head.Type, true},
		Periodic: head.Periodic != nil, Parameterized: head.ParameterizedJob != nil, Multiregion: head.Multiregion != nil,
	}, nil
}

// IsAPIForm tells a job in the API's JSON from one in either of HCL's syntaxes.
func IsAPIForm(text string) bool {
	text = strings.TrimPrefix(text, byteOrderMark)
	if !isJSONObject(text) {
		return false
	}
	_, head, _ := unwrapJSON(text) // Either reading reports it.
	return head.isOfAPIForm(text)
}

func (h jsonHead) isOfAPIForm(text string) bool {
	return h.ID != "" || strings.Contains(text, `"TaskGroups"`)
}

// unwrapJSON takes a job with or without the {"Job": …} of a register request.
func unwrapJSON(text string) (job []byte, head jsonHead, err error) {
	if err := checkJSONNesting(text); err != nil {
		return nil, head, err
	}
	var wrapper struct{ Job json.RawMessage }
	if err := json.Unmarshal([]byte(text), &wrapper); err != nil {
		return nil, head, explainJSON(text, err)
	}
	job = wrapper.Job
	if job == nil {
		job = []byte(text)
	}
	if err := json.Unmarshal(job, &head); err != nil {
		return nil, head, explainJSON(text, err)
	}
	return job, head, nil
}

var offendingCharacter = regexp.MustCompile(` '(\\.|[^'])+'| \(expecting .*\)`)

func explainJSON(text string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		before := text[:max(syntax.Offset-1, 0)]
		column := 1 + utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
		where := hcl.Range{Start: hcl.Pos{Line: 1 + strings.Count(before, "\n"), Column: column}}
		if strings.HasSuffix(syntax.Error(), "after top-level value") {
			return ErrorAt(where, "there is more after the first job; give each job a nomad_job of its own")
		}
		return ErrorAt(where, "not valid JSON: %s", offendingCharacter.ReplaceAllString(syntax.Error(), ""))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return errors.New("the JSON jobspec must be one object; give each job a nomad_job of its own")
		}
		return fmt.Errorf("%q in the JSON jobspec cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	return err
}
