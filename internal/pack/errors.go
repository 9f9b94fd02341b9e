package pack

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// tplName stands for the text that tpl was given.
const tplName = "the text for tpl"

var (
	// position is text/template's. The source that it quotes has the hooks in it, and for tpl may be a secret.
	position = regexp.MustCompile(`(?s)template: ([^:\n]+):(\d+)(?::\d+)?: (?:executing "(?:[^"\\]|\\.)*" at <.*?>: )?`)
	hookCall = regexp.MustCompile(`error calling _\w+: `)
	// These are its messages that end in a value, and those of a tpl that calls itself.
	endsInValue = regexp.MustCompile(`(?s)(range can't iterate over|can't use|if/with can't use) .*`)
	nestedTpl   = regexp.MustCompile(`(` + tplName + `, line \d+: error calling tpl: )+`)
)

// explain gives a template's error with its file and line, and without the user's values.
func (r *renderer) explain(err error) error {
	text := position.ReplaceAllString(err.Error(), "$1, line $2: ")
	text = strings.ReplaceAll(text, "error calling "+clusterHook, "error calling a nomad… function")
	text = nestedTpl.ReplaceAllString(hookCall.ReplaceAllString(text, ""), "")
	text = endsInValue.ReplaceAllString(text, "$1 this value")

	given := slices.Collect(maps.Values(r.env))
	for _, part := range cty.DeepValues(cty.TupleVal(r.given)) {
		if !part.IsNull() && part.Type() != cty.Bool {
			given = append(given, textOf(part))
		}
	}
	// The file's name stays, even if a value is a part of it.
	where, cause, _ := strings.Cut(text, ": ")
	if cause == "" {
		return err
	}
	return errors.New(where + ": " + spec.Scrubber{}.WithSecrets(given).Scrub(cause))
}
