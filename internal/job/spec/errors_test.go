package spec

import "testing"

func TestWithoutQuotations(t *testing.T) {
	const at = "line 4, column 23 of the jobspec: "
	for message, want := range map[string]string{
		at + `Unsuitable value type; Unsuitable duration value: time: unknown unit "x" in duration "5x"`: at +
			"Unsuitable value type; Unsuitable duration value: time: unknown unit (hidden) in duration (hidden)",
		at + `Call to unknown function; There is no function named "uper". Did you mean "upper"?`: at +
			"Call to unknown function; There is no function named (hidden).",
		at + `Error in function call; Call to function "yamldecode" failed: cannot parse WORD.`: at + "Error in function call.",
		at + `Unsupported argument; "cont" is not expected here.` + "\n" + at + `Invalid escape sequence; The symbol "q".`: at +
			`Unsupported argument; "cont" is not expected here.` + "\n" + at + "Invalid escape sequence; The symbol (hidden).",
		`can't read 'WORD', it's "a \" b"`: "can't read (hidden), it's (hidden)",
	} {
		if got := withoutQuotations(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestScrubber_HidesPartsOfValuesAndShortOnes(t *testing.T) {
	scrubber := Scrubber{}.With([]string{"0 WORD * * *", "SECRET", "hunter"}, []string{"web"})
	for message, want := range map[string]string{
		"syntax error in hour field: 'WORD'":    "syntax error in hour field: (hidden)",
		"constraint SECRET is invalid":          "constraint (hidden) is invalid",
		"unknown time zone hunter\nand another": "unknown time zone (hidden)\nand another",
		`group "web" needs "other"`:             `group "web" needs "other"`,
	} {
		if got := scrubber.Scrub(message); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLoad_JSONErrorHasAPositionAndNoText(t *testing.T) {
	_, err := Load(Input{Text: "{\n  \"ID\": \"a\\Q\"\n}", JSON: true})
	const want = "line 2, column 12 of the jobspec: not valid JSON: invalid character in string escape code"
	if err == nil || err.Error() != want {
		t.Errorf("got %v, want %q", err, want)
	}
}
