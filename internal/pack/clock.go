package pack

import (
	"errors"
	"text/template"
	"time"
	_ "time/tzdata" // Without it, a named zone is UTC on a machine that has no zones.
)

// Sprig's functions and the methods of a time go by the machine's zone, in which a plan and its apply may differ.
// Nothing else in the provider uses that zone.
func init() { time.Local = time.UTC }

var errNoClock = ownError{errors.New("it needs the time, and a pack has to give the same text at plan and at apply; " +
	`set the option now to a time that stays the same, as in { now = "2027-01-01T00:00:00Z" }`)}

// A clock stands still, at the option now. It is nil without that option.
type clock struct{ time *time.Time }

func (c clock) now() (time.Time, error) {
	if c.time == nil {
		return time.Time{}, errNoClock
	}
	return c.time.UTC(), nil
}

// timeOf takes a time or Unix seconds. For anything else, sprig goes by the clock.
func (c clock) timeOf(value any) (time.Time, error) {
	switch value := value.(type) {
	case time.Time:
		return value, nil
	case int:
		return time.Unix(int64(value), 0), nil
	case int64:
		return time.Unix(value, 0), nil
	}
	return c.now()
}

func (c clock) since(value any) (time.Duration, error) {
	now, err := c.now()
	then, _ := c.timeOf(value) // It fails only if now does.
	return now.Sub(then), err
}

// functions take the place of those of sprig's that can read the machine's clock.
func (c clock) functions(sprig template.FuncMap) template.FuncMap {
	format, _ := sprig["dateInZone"].(func(string, any, string) string)
	round, _ := sprig["durationRound"].(func(any) string)
	dateInZone := func(layout string, value any, zone string) (string, error) {
		at, err := c.timeOf(value)
		return format(layout, at, zone), err
	}
	return template.FuncMap{
		"now": c.now, "dateInZone": dateInZone, "date_in_zone": dateInZone,
		"date":           func(layout string, value any) (string, error) { return dateInZone(layout, value, "UTC") },
		"htmlDate":       func(value any) (string, error) { return dateInZone(time.DateOnly, value, "UTC") },
		"htmlDateInZone": func(value any, zone string) (string, error) { return dateInZone(time.DateOnly, value, zone) },
		"ago": func(value any) (string, error) {
			passed, err := c.since(value)
			return passed.Round(time.Second).String(), err
		},
		"durationRound": func(value any) (string, error) {
			if _, isTime := value.(time.Time); !isTime {
				return round(value), nil
			}
			passed, err := c.since(value)
			return round(int64(passed)), err
		},
	}
}
