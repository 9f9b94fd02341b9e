package pack

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

// arguments are those of a call. The last is a slice if the function is variadic.
type arguments []any

func (a arguments) text(at int) string {
	text, _ := a[at].(string)
	return text
}

func (a arguments) length(at int) float64 { return float64(len(a.text(at))) }

func (a arguments) number(at int) float64 {
	number, _ := a[at].(int)
	return math.Abs(float64(number))
}

func (a arguments) count(textAt, partAt int) float64 {
	return float64(strings.Count(a.text(textAt), a.text(partAt)))
}

// perValue is roughly the bytes that one entry of a list or a map takes.
const perValue = 64

// An estimate is the most bytes that a call could need, in memory or as work.
type estimate func(a arguments, total size) float64

// growthOf is nil for a function whose result is at most a few times its arguments.
func growthOf(name string) estimate {
	switch strings.ToLower(strings.TrimPrefix(name, "must")) {
	case "repeat":
		return func(a arguments, _ size) float64 { return a.number(0) * a.length(1) }
	case "indent", "nindent":
		return func(a arguments, _ size) float64 { return a.number(0) * float64(1+strings.Count(a.text(1), "\n")) }
	case "replace":
		return func(a arguments, _ size) float64 { return a.count(2, 0) * a.length(1) }
	case "regexreplaceall", "regexreplaceallliteral":
		return replacements
	case "wrapwith":
		return func(a arguments, _ size) float64 { return a.length(1) * a.length(2) }
	case "join":
		return func(a arguments, total size) float64 { return a.length(0) * float64(total.values) }
	case "split", "splitlist":
		return func(a arguments, _ size) float64 { return a.count(1, 0) * perValue }
	case "splitn":
		return func(a arguments, _ size) float64 { return a.count(2, 0) * perValue }
	case "regexsplit", "regexfindall", "fromjson":
		return func(_ arguments, total size) float64 { return float64(total.bytes) * perValue / 2 }
	case "toprettyjson":
		return func(_ arguments, total size) float64 { return float64(2 * total.values * total.depth) }
	case "uniq", "without":
		// Each element is compared with each other.
		return func(_ arguments, total size) float64 { return float64(total.values) * float64(total.values) }
	case "printf":
		return func(a arguments, total size) float64 { return formatted(a.text(0), total) }
	case "until", "untilstep", "seq":
		return sequence
	}
	return nil
}

// replacements counts the matches. A reference such as $1 in the replacement can repeat all that they cover.
func replacements(a arguments, _ size) float64 {
	pattern, err := regexp.Compile(a.text(0))
	if err != nil {
		return 0
	}
	matches := 0.0
	pattern.ReplaceAllStringFunc(a.text(1), func(string) string {
		matches++
		return ""
	})
	return matches*a.length(2) + float64(strings.Count(a.text(2), "$"))*a.length(1)
}

// sequence goes by the numbers alone. Large ones are refused with any step, since sprig's loop would overflow.
func sequence(a arguments, _ size) (bytes float64) {
	numbers, isVariadic := a[0].([]int)
	if !isVariadic {
		for _, argument := range a {
			number, _ := argument.(int)
			numbers = append(numbers, number)
		}
	}
	// seq takes the step second, and untilStep third.
	if isVariadic && len(numbers) == 3 {
		numbers = []int{numbers[0], numbers[2], numbers[1]}
	}
	var bounds [3]float64
	for i, number := range numbers[:min(len(numbers), 3)] {
		bounds[i] = float64(number)
		if math.Abs(bounds[i]) > 1<<53 {
			return math.Inf(1)
		}
	}
	return math.Abs(bounds[1]-bounds[0]) / max(math.Abs(bounds[2]), 1) * perValue
}

var (
	verb   = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)
	digits = regexp.MustCompile(`\d+`)
)

// formatted allows for a width that pads each element of a list, and for verbs that name one argument again and again.
func formatted(format string, total size) (bytes float64) {
	const widestByArgument = 1e6
	for _, found := range verb.FindAllString(format, -1) {
		width := float64(strings.Count(found, "*")) * widestByArgument
		for _, number := range digits.FindAllString(found, -1) {
			value, _ := strconv.ParseFloat(number, 64) // Too many digits give infinity.
			width += value
		}
		bytes += width * float64(total.values)
		if strings.Contains(found, "[") {
			bytes += float64(total.bytes + total.values*perValue)
		}
	}
	return bytes
}

func printsAddress(name string, a arguments) bool {
	if name != "printf" && name != "spewPrintf" {
		return false
	}
	for _, found := range verb.FindAllString(a.text(0), -1) {
		if strings.HasSuffix(found, "p") {
			return true
		}
	}
	return false
}
