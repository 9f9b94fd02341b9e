package pack

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"
)

// A large public pack takes some 1,200 steps, and gives 23 kB.
const (
	// maxSteps counts the parts of templates that are run.
	maxSteps = 1_000_000
	// maxDepth bounds the calls of templates within each other, and the nesting of a template or a value.
	maxDepth = 200
	// maxText and maxValues bound one value, and maxText also all jobs together.
	maxText   = 16 << 20
	maxValues = 500_000
	// These two bound all that the functions are given and give back.
	maxTextMoved   = 256 << 20
	maxValuesMoved = 10_000_000
	// maxTime is for what no budget foresees.
	maxTime = 10 * time.Second
)

func overLimit(format string, args ...any) error {
	return ownError{fmt.Errorf("the pack "+format+"; look there for a loop or a recursion without end", args...)}
}

var (
	errTooDeep  = overLimit("nests deeper than the limit of %d levels", maxDepth)
	errTooLarge = overLimit("builds a value beyond the limit of %d MB or %d parts", maxText>>20, maxValues)
	errTooSlow  = overLimit("takes longer than the limit of %s", maxTime)
)

// A budget bounds one rendering, where a line can ask for endless time or memory.
type budget struct {
	// deadline ends work that nobody waits for any more.
	deadline     context.Context
	steps, depth int
	moved        size
}

// A size is that of a value with all in it. A part that is in it twice counts twice, as it would be printed twice.
type size struct{ values, bytes, depth int }

func (b *budget) step(steps int) error {
	b.steps += steps
	switch {
	case b.steps > maxSteps:
		return overLimit("takes more than the limit of %d steps", maxSteps)
	case b.deadline.Err() != nil:
		return errTooSlow
	}
	return nil
}

func (b *budget) enter() error {
	b.depth++
	if b.depth > maxDepth {
		return errTooDeep
	}
	return nil
}

func (b *budget) leave() { b.depth-- }

// pay fails for a value that holds itself, too.
func (b *budget) pay(value any) (size, error) {
	var s size
	if err := s.add(reflect.ValueOf(value), 0); err != nil {
		return s, err
	}
	b.moved.values, b.moved.bytes = b.moved.values+s.values, b.moved.bytes+s.bytes
	if b.moved.values > maxValuesMoved || b.moved.bytes > maxTextMoved {
		return s, overLimit("goes through more than the limit of %d MB or %d values", maxTextMoved>>20, maxValuesMoved)
	}
	return s, b.step(0)
}

func (s *size) add(value reflect.Value, depth int) error {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	s.values, s.depth = s.values+1, max(s.depth, depth)
	if value.Kind() == reflect.String {
		s.bytes += value.Len()
	}
	switch {
	case depth > maxDepth:
		return errTooDeep
	case s.values > maxValues || s.bytes > maxText:
		return errTooLarge
	case value.Kind() != reflect.Map && value.Kind() != reflect.Slice:
		return nil
	}
	for key, element := range value.Seq2() {
		if key.Kind() == reflect.String {
			s.bytes += key.Len()
		}
		if err := s.add(element, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// afford is asked before a call, with the most bytes that it could need.
func afford(bytes float64) error {
	if bytes > 4*maxText {
		return errTooLarge
	}
	return nil
}

// metered makes a function pay for its arguments and its result. It fails by a panic, which text/template turns into an error.
func (b *budget) metered(name string, function any) any {
	plain := reflect.ValueOf(function)
	call := plain.Call
	if plain.Type().IsVariadic() {
		call = plain.CallSlice
	}
	return reflect.MakeFunc(plain.Type(), func(in []reflect.Value) []reflect.Value {
		given := make(arguments, len(in))
		for i, argument := range in {
			given[i] = argument.Interface()
		}
		total, err := b.pay(given)
		if estimate := growthOf(name); err == nil && estimate != nil {
			err = afford(estimate(given, total))
		}
		if err == nil && printsAddress(name, given) {
			err = errors.New("%p gives another text each time")
		}
		if err != nil {
			panic(err)
		}
		out := call(in)
		if _, err := b.pay(out[0].Interface()); err != nil {
			panic(err)
		}
		return out
	}).Interface()
}
