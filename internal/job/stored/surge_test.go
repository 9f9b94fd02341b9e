package stored

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestLastSurge(t *testing.T) {
	const surge = `{"Count":2,"CreateIndex":13,"Meta":{"terraform_surge":{"from":"1","version":"4"}}}`
	for name, c := range map[string]struct{ events, others, want string }{
		"the last scale":           {surge, "", "&{1 4} 0"},
		"before a mere report":     {`{"Count":null,"CreateIndex":14},` + surge, "", "&{1 4} 0"},
		"before another group's":   {surge, `{"Count":7,"CreateIndex":14},{"Count":6,"CreateIndex":12}`, "&{1 4} 1"},
		"before an autoscaler's":   {`{"Count":2,"CreateIndex":14,"Meta":null},` + surge, "", "<nil> 0"},
		"the count has been reset": {`{"Count":3,"CreateIndex":13,"Meta":{"terraform_surge":{"from":"2","version":"4"}}}`, "", "<nil> 0"},
		"someone else's meta":      {`{"Count":2,"CreateIndex":13,"Meta":{"terraform_surge":1.0}}`, "", "<nil> 0"},
	} {
		var events scaleEvents
		if err := json.Unmarshal(fmt.Appendf(nil, `{"g":{"Events":[%s]},"h":{"Events":[%s]}}`, c.events, c.others), &events); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(events.lastSurge("g", 2)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestHasKeptCount(t *testing.T) {
	for name, c := range map[string]struct {
		counts []int
		since  uint64
		want   bool
	}{
		"a deploy has preserved it":  {[]int{1, 2, 2}, 11, true},
		"it was undone and set anew": {[]int{2, 1, 2}, 10, false},
		"the history is too short":   {[]int{2, 2, 2}, 9, false},
	} {
		var history []*Job
		for i, count := range c.counts {
			history = append(history, &Job{Version: 10 + uint64(i), TaskGroups: []Group{{Name: "g", Count: count}}})
		}
		if got := hasKeptCount(history, "g", c.since); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
