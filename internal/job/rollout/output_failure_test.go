package rollout

import (
	"strings"
	"testing"
)

func TestWithoutRepeats(t *testing.T) {
	fatal := []string{"Its stderr ends with:", "FATAL"}
	shown, later := taskOutput{lines: fatal, isShown: true}, taskOutput{lines: fatal, isShown: true, startedAgain: true}
	denied := taskOutput{lines: []string{"denied"}}
	const same = `Its output ends as that of task "t" of group "a" does.`
	tasks := []suspect{{taskRef: taskRef{"1", "t"}, group: "a"}, {taskRef: taskRef{"2", "t"}, group: "b"}}
	for name, c := range map[string]struct {
		outputs     []taskOutput
		first, next string
	}{
		"equal":                        {[]taskOutput{shown, shown}, "Its stderr ends with: FATAL", same},
		"the second has started again": {[]taskOutput{shown, later}, "Its stderr ends with: FATAL", same},
		"the first has started again":  {[]taskOutput{later, shown}, "Its stderr ends with: FATAL " + laterRunNote, same},
		"one reason":                   {[]taskOutput{denied, denied}, "denied", ""},
		"different":                    {[]taskOutput{denied, shown}, "denied", "Its stderr ends with: FATAL"},
	} {
		got := withoutRepeats(tasks, c.outputs)
		first, next := strings.Join(got[tasks[0].taskRef].lines, " "), strings.Join(got[tasks[1].taskRef].lines, " ")
		if first != c.first || next != c.next {
			t.Errorf("%s: got %q and %q", name, first, next)
		}
	}
}
