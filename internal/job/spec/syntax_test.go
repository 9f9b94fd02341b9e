package spec

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"
)

// describe gives all that a reader of the tree can tell: its form, its values and the place of each attribute.
func describe(text string, longStretch int) string {
	body, _, err := parseGuarded(text, "", longStretch)
	if err != nil {
		return err.Error()
	}
	o := &outliner{text: text}
	o.body(body)
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		value, problems := body.Attributes[name].Expr.Value(nil)
		fmt.Fprintf(&o.out, "\n%s at %#v: %#v %v", name, body.Attributes[name].Range(), value, problems)
	}
	return o.out.String()
}

func TestParseText_GivesTheSameTreeWithPlaceholders(t *testing.T) {
	indents := rapid.SampledFrom([]string{"", " ", "  ", "  ", "    ", "    ", "\t", "  \u00a0"})
	words := rapid.SampledFrom([]string{
		"plain text", "plain text", "more words ", "x", "", "$", "%", "$${a}", "%%{b}",
		"$$", `\n "q"`, "é", "e\u0301", "\u0301", "漢字漢字", "EOT2",
		"${1}", `${~ "trimmed" ~}`, "%{ if true }yes%{ endif }", "{}", "# no comment",
	})
	line := rapid.Custom(func(t *rapid.T) string {
		return indents.Draw(t, "indent") + strings.Join(rapid.SliceOfN(words, 0, 2).Draw(t, "words"), "")
	})
	heredoc := rapid.Custom(func(t *rapid.T) string {
		lines := rapid.SliceOfN(line, 5, 30).Draw(t, "lines")
		if rapid.Bool().Draw(t, "in a directive") {
			lines = slices.Concat([]string{"    %{ for i in [1, 2] ~}"}, lines, []string{"    %{~ endfor }"})
		}
		opener := rapid.SampledFrom([]string{"<<EOT", "<<-EOT"}).Draw(t, "opener")
		text := fmt.Sprintf("a = %s\n%s\n  EOT\nb = 1\n", opener, strings.Join(lines, "\n"))
		return strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line break"))
	})

	stretches := 0
	for seed := range 1000 {
		text := heredoc.Example(seed)
		tokens, _ := hclsyntax.LexConfig([]byte(text), "", hcl.InitialPos)
		stretches += len(stretchesIn(tokens, 1))
		if got, want := describe(text, 1), describe(text, math.MaxInt); got != want {
			t.Fatalf("%q gives\n%s\nwant\n%s", text, got, want)
		}
	}
	if stretches < 500 {
		t.Errorf("only %d stretches were tried", stretches)
	}
}

func TestParseNative_ParsesOnceAndSharesNothing(t *testing.T) {
	const text = "a = { k = [for v in [{ n = 1 }][*].n : \"${v}-${attr.x}\"] }\nblock { b = upper(\"x\") }\n"
	shared, _ := sharedTree(text)
	before, _ := outline(text)

	own, err := parseNative(text)
	if err != nil {
		t.Fatal(err)
	}
	e := newEvaluator(text, nil, nil, nil, &fileCalls{}, budgetFor(own))
	value, _ := e.value(own.Attributes["a"].Expr, nil)
	if got := literal(value); got != `{"k" = ["1-\u0024{attr.x}"]}` {
		t.Errorf("the copy gives %s", got)
	}
	if again, _ := sharedTree(text); again != shared {
		t.Error("the text was parsed again")
	}
	if after, _ := outline(text); after != before {
		t.Errorf("the evaluation has changed the shared tree into %s", after)
	}
}

func TestWithin_TurnsAPanicIntoAnErrorWithoutItsValue(t *testing.T) {
	err := within(time.Minute, func() error { panic("a secret") })
	if !errors.Is(err, errPanicked) || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestParseText_SmallTextsKeepTheLimitOfNesting(t *testing.T) {
	for opener, closer := range map[string]string{"[": "]", "(": ")", "{a=": "}", `"${`: `}"`, "f(": ")", "a[": "]"} {
		for levels, refused := range map[int]bool{maxNesting - 1: false, maxNesting + 1: true, 3900: true} {
			_, _, err := parseText("a = "+strings.Repeat(opener, levels)+"1"+strings.Repeat(closer, levels), "")
			if (err != nil) != refused || refused && !strings.Contains(err.Error(), "nested deeper") {
				t.Errorf("%d levels of %s: %v", levels, opener, err)
			}
		}
	}
}
