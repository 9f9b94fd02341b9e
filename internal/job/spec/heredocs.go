package spec

import (
	"bytes"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// HCL's parser joins the lines of a heredoc one by one, which takes quadratic time: seconds for a few megabytes.
// So it gets a placeholder, "${0 … }", for each long stretch of plain lines, and their text goes into the tree afterwards.
// A placeholder has the bytes and the line breaks of its stretch, so every position in the tree stays true.

const (
	longHeredoc      = 64
	placeholderStart = "${0"
)

// A stretch is lines of a heredoc that hold no template syntax. Its first and its last line are not blank.
type stretch struct {
	lines []heredocLine
	// indent is the least of its lines'. That much stays in sight, for the parser to work out what "<<-" takes off each line.
	indent int
}

type heredocLine struct {
	// from and to are offsets in the jobspec. text ends with the line break, and has its escapes undone.
	from, to int
	text     string
}

func (l heredocLine) isBlank() bool { return strings.TrimSpace(l.text) == "" }

func (l heredocLine) indent() int { return len(l.text) - len(strings.TrimLeft(l.text, " \t")) }

// hasPlainIndent is false where HCL, which counts all of Unicode's spaces and by graphemes, might see another indent.
func (l heredocLine) hasPlainIndent() bool {
	first, _ := utf8.DecodeRuneInString(l.text[l.indent():])
	return l.isBlank() || unicode.In(first, unicode.Letter, unicode.Number, unicode.Punct, unicode.Symbol)
}

// stretchesIn are those with at least this many lines, by the offset of their placeholder's 0.
func stretchesIn(tokens hclsyntax.Tokens, least int) map[int]stretch {
	found := map[int]stretch{}
	var lines []heredocLine
	endStretch := func() {
		if s := stretchOf(lines); len(s.lines) >= least {
			found[s.start()+len("${")] = s
		}
		lines = nil
	}
	for at := 0; at < len(tokens); {
		line, next, plain := lineAt(tokens, at)
		if plain {
			lines = append(lines, line)
		} else {
			endStretch()
		}
		at = next
	}
	return found
}

// lineAt reports true for a whole line of literal tokens. It has others on both sides, so that no "~" can trim it or its neighbour.
func lineAt(tokens hclsyntax.Tokens, at int) (line heredocLine, next int, plain bool) {
	isLiteral := func(i int) bool { return i >= 0 && i < len(tokens) && tokens[i].Type == hclsyntax.TokenStringLit }
	endsLine := func(i int) bool { return bytes.HasSuffix(tokens[i].Bytes, []byte("\n")) }
	if !isLiteral(at-2) || !isLiteral(at-1) || !endsLine(at-1) {
		return line, at + 1, false
	}
	var text strings.Builder
	for i := at; isLiteral(i); i++ {
		part, problems := hclsyntax.ParseStringLiteralToken(tokens[i])
		if problems.HasErrors() {
			break
		}
		text.WriteString(part)
		if endsLine(i) {
			line = heredocLine{from: tokens[at].Range.Start.Byte, to: tokens[i].Range.End.Byte, text: text.String()}
			return line, i + 1, isLiteral(i+1) && line.hasPlainIndent()
		}
	}
	return line, at + 1, false
}

// stretchOf drops the lines at either end that have no room for the placeholder's brackets.
func stretchOf(lines []heredocLine) stretch {
	isShort := func(line heredocLine) bool { return len(strings.TrimSpace(line.text)) <= len(placeholderStart) }
	for len(lines) > 0 && isShort(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && isShort(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	s := stretch{lines: lines, indent: math.MaxInt}
	for _, line := range lines {
		if !line.isBlank() {
			s.indent = min(s.indent, line.indent())
		}
	}
	return s
}

// The placeholder begins after the indent that stays in sight, and ends before the last line break.
func (s stretch) start() int { return s.lines[0].from + s.indent }
func (s stretch) end() int   { return s.lines[len(s.lines)-1].to - len("\n") }

// text is what the placeholder stands for, if "<<-" has taken this much off each line.
func (s stretch) text(unindented int) string {
	var text strings.Builder
	text.WriteString(s.lines[0].text[s.indent:])
	for _, line := range s.lines[1:] {
		if line.isBlank() {
			text.WriteString(line.text)
		} else {
			text.WriteString(line.text[unindented:])
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

func withPlaceholders(text string, stretches map[int]stretch) []byte {
	source := []byte(text)
	for _, s := range stretches {
		placeholder := source[s.start():s.end()]
		for i, character := range placeholder {
			if character != '\n' {
				placeholder[i] = ' '
			}
		}
		copy(placeholder, placeholderStart)
		placeholder[len(placeholder)-1] = '}'
	}
	return source
}

func fillPlaceholders(body *hclsyntax.Body, stretches map[int]stretch) {
	if len(stretches) == 0 {
		return
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if template, ok := node.(*hclsyntax.TemplateExpr); ok {
			template.Parts = filled(template.Parts, stretches)
		}
		return nil
	})
}

// filled joins each placeholder with the literals on both sides, which gives the parts that the parser would have.
func filled(parts []hclsyntax.Expression, stretches map[int]stretch) (joined []hclsyntax.Expression) {
	stretchAt := func(i int) (s stretch, found bool) {
		if i < len(parts) {
			s, found = stretches[parts[i].Range().Start.Byte]
		}
		return s, found
	}
	for i := 0; i < len(parts); i++ {
		first := parts[i]
		s, beforeStretch := stretchAt(i + 1)
		if !beforeStretch {
			joined = append(joined, first)
			continue
		}
		var text strings.Builder
		for ; beforeStretch; s, beforeStretch = stretchAt(i + 1) {
			before := literalText(parts[i])
			indentLeft := len(before) - len(strings.TrimRight(before, " \t"))
			text.WriteString(before)
			text.WriteString(s.text(s.indent - indentLeft))
			i += 2
		}
		text.WriteString(literalText(parts[i]))
		whole := hcl.RangeBetween(first.Range(), parts[i].Range())
		joined = append(joined, &hclsyntax.LiteralValueExpr{Val: cty.StringVal(text.String()), SrcRange: whole})
	}
	return joined
}

func literalText(part hclsyntax.Expression) string {
	value, _ := part.Value(nil) // A literal needs no variables.
	return value.AsString()
}
