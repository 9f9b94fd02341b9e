package spec

import (
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	maxSize    = 16 << 20
	maxLines   = 500_000
	maxNesting = 200
	// Nomad's parser takes quadratic time over the lines of one string.
	maxStringLines = 100_000
	// Chains of operators nest in the parser as brackets do.
	maxOperators = 200_000
	maxFileCalls = 10_000
	// maxFileBytes bounds all files of one job together.
	maxFileBytes = 16 << 20
	// maxLookups bounds the folders and files that the calls of fileset() look at.
	maxLookups = 100_000
	// These two are the budget of the local evaluation.
	maxValues     = 1_000_000
	maxValueBytes = 256 << 20
	maxEvaluation = 30 * time.Second
	// maxItems bounds the blocks and attributes that Evaluate gives. A larger job is still registered.
	maxItems = 100_000
)

func tooLarge(text string) bool { return len(text) > maxSize || strings.Count(text, "\n") > maxLines }

// isHarmless is true of a text that is too small to overflow the parser's stack, or to slow it down with a long string.
func isHarmless(text string) bool {
	const bytes, lines, levels = 64 << 10, 2500, 4000
	if len(text) > bytes || strings.Count(text, "\n") > lines {
		return false
	}
	possibleLevels := 0
	for _, opener := range "([{!-?" {
		possibleLevels += strings.Count(text, string(opener))
	}
	return possibleLevels <= levels
}

type treeSize struct{ nodes, depth, deepest int }

func sizeOf(body *hclsyntax.Body) (size treeSize) {
	_ = hclsyntax.Walk(body, &size)
	return size
}

// isShallow is true only of a tree whose text is sure to pass checkTokens.
func (s *treeSize) isShallow() bool { return s.deepest < maxNesting/2 }

func (s *treeSize) Enter(hclsyntax.Node) hcl.Diagnostics {
	s.nodes, s.depth, s.deepest = s.nodes+1, s.depth+1, max(s.deepest, s.depth+1)
	return nil
}

func (s *treeSize) Exit(hclsyntax.Node) hcl.Diagnostics {
	s.depth--
	return nil
}

// A template's directives nest without brackets.
var directiveDepth = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

// checkTokens runs before the parser, whose recursion could overflow the stack.
func checkTokens(tokens hclsyntax.Tokens) error {
	depth, operators, stringLines := 0, 0, 0
	for i, token := range tokens {
		stringLines++
		if token.Type != hclsyntax.TokenStringLit && token.Type != hclsyntax.TokenQuotedLit {
			stringLines = 0
		}
		if stringLines > maxStringLines {
			return ErrorAt(token.Range, "one string is longer than the limit of %d lines; read it with file()", maxStringLines)
		}
		switch token.Type {
		case hclsyntax.TokenIdent:
			if i > 0 && tokens[i-1].Type == hclsyntax.TokenTemplateControl {
				depth += directiveDepth[string(token.Bytes)]
			}
		case hclsyntax.TokenOBrace, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenOBrack, hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenPercent, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp,
			hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan,
			hclsyntax.TokenGreaterThanEq:
			operators++
		}
		if depth > maxNesting {
			return ErrorAt(token.Range, "nested deeper than the limit of %d levels", maxNesting)
		}
		if operators > maxOperators {
			return ErrorAt(token.Range, "more than the limit of %d operators and lists", maxOperators)
		}
	}
	return nil
}

func checkJSONNesting(text string) error {
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '{' || c == '['):
			depth++
			if depth > maxNesting {
				return fmt.Errorf("the jobspec is nested deeper than the limit of %d levels", maxNesting)
			}
		case !quoted && (c == '}' || c == ']'):
			depth--
		}
	}
	return nil
}
