package pack

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// tplName stands for the text that tpl was given.
const tplName = "the text for tpl"

// An ownError is a fixed text of the provider's, so nothing in it has to be hidden.
type ownError struct{ error }

func (e ownError) Unwrap() error { return e.error }

// ofThePack is for a mistake that no value of the user's has caused.
func ofThePack(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the pack itself has a mistake: %w", err)
}

var (
	// position is text/template's. The source that it quotes has the hooks in it, and for tpl may be a secret.
	position = regexp.MustCompile(`(?s)template: ([^:\n]+):(\d+)(?::\d+)?: (?:executing "(?:[^"\\]|\\.)*" at <.*?>: )?`)
	hookCall = regexp.MustCompile(`error calling _\w+: `)
	// These are its messages that end in a value, and those of a tpl that calls itself.
	endsInValue = regexp.MustCompile(`(?s)(range can't iterate over|can't use|if/with can't use) .*`)
	nestedTpl   = regexp.MustCompile(`(` + tplName + `, line \d+: error calling tpl: )+`)
	// Its other messages quote only the pack's own text, up to the point at which a function speaks.
	functionCall = regexp.MustCompile(`error calling \w+: `)
	noDefinition = regexp.MustCompile(`template ".*" not defined$`)
)

// explain gives a template's error with its file and line, and without the user's values.
func (r *renderer) explain(err error) error {
	text := position.ReplaceAllString(err.Error(), "$1, line $2: ")
	text = strings.ReplaceAll(text, "error calling "+clusterHook, "error calling a nomad… function")
	text = nestedTpl.ReplaceAllString(hookCall.ReplaceAllString(text, ""), "")
	text = endsInValue.ReplaceAllString(text, "$1 this value")

	var fixedEnd string
	if own, isOwn := errors.AsType[ownError](err); isOwn && strings.HasSuffix(text, own.Error()) {
		text, fixedEnd = strings.TrimSuffix(text, own.Error()), own.Error()
	}
	if call := functionCall.FindStringIndex(text); call != nil {
		text = text[:call[1]] + spec.Scrubber{}.WithSecrets(r.givenTexts()).Scrub(text[call[1]:])
	}
	if r.unreadHelper != nil && noDefinition.MatchString(text) {
		return fmt.Errorf("%s; it may be in a helper that was passed over: %w", text, r.unreadHelper)
	}
	return errors.New(text + fixedEnd)
}

func (r *renderer) givenTexts() []string {
	given := slices.Collect(maps.Values(r.env))
	for _, part := range cty.DeepValues(cty.TupleVal(r.given)) {
		if !part.IsNull() && part.Type() != cty.Bool {
			given = append(given, textOf(part))
		}
	}
	return given
}
