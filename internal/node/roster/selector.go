package roster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-bexpr/grammar"
)

// A Selector says which nodes are meant. One of its fields is set.
type Selector struct{ Name, ID, Filter string }

// String continues "the node with".
func (s Selector) String() string {
	switch {
	case s.Name != "":
		return fmt.Sprintf("the name %q", s.Name)
	case s.ID != "":
		return "the ID " + strings.ToLower(s.ID)
	}
	return "the filter `" + strings.TrimSpace(s.Filter) + "`"
}

// changedByDrain are the fields of a node by which a filter would lose it halfway.
var changedByDrain = []string{"SchedulingEligibility", "Drain", "DrainStrategy", "LastDrain"}

// CheckFilter gives an error that continues the argument's name.
func CheckFilter(filter string) error {
	const example = `write one such as: Meta.generation == "blue"`
	if strings.TrimSpace(filter) == "" {
		return errors.New("is empty, and would match every node; " + example)
	}
	parsed, err := grammar.Parse("", []byte(filter))
	if err != nil {
		return fmt.Errorf("does not parse (%w); %s", err, example)
	}
	expression, _ := parsed.(grammar.Expression)
	for _, field := range fieldsOf(expression) {
		if slices.Contains(changedByDrain, field) {
			return fmt.Errorf("goes by %s, which a drain changes; take that part out", field)
		}
	}
	return nil
}

func fieldsOf(expression grammar.Expression) []string {
	switch e := expression.(type) {
	case *grammar.UnaryExpression:
		return fieldsOf(e.Operand)
	case *grammar.BinaryExpression:
		return slices.Concat(fieldsOf(e.Left), fieldsOf(e.Right))
	case *grammar.MatchExpression:
		return e.Selector.Path[:min(1, len(e.Selector.Path))]
	}
	return nil
}
