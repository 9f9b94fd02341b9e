package pack

import (
	"testing"
	"time"
)

func TestRender_TimeThatIsGivenNeedsNoOption(t *testing.T) {
	const day = `(toDate "2006-01-02" "2020-03-04")`
	for text, want := range map[string]string{
		`[[ ` + day + ` ]]`: "2020-03-04 00:00:00 +0000 UTC",
		`[[ ` + day + ` | dateModify "25h" | date "Jan 2 15:04 MST" ]]`: "Mar 5 01:00 UTC",
		`[[ unixEpoch ` + day + ` ]] [[ htmlDate 86400 ]]`:              "1583280000 1970-01-02",
		`[[ dateInZone "15:04" ` + day + ` "Asia/Tokyo" ]]`:             "09:00",
		`[[ durationRound "50h" ]]`:                                     "2d",
	} {
		wantJobs(t, folder{jobFile: text}.write(t), Options{}, map[string]string{"job": want})
	}
}

func TestRender_ClockIsTheOptionNow(t *testing.T) {
	now := time.Date(2021, 3, 4, 12, 0, 0, 0, time.FixedZone("", 2*60*60))
	for text, want := range map[string]string{
		`[[ now ]]`:                                              "2021-03-04 10:00:00 +0000 UTC",
		`[[ now | date "2006-01-02 15h" ]]`:                      "2021-03-04 10h",
		`[[ date "2006" "no time" ]]`:                            "2021",
		`[[ htmlDateInZone "" "UTC" ]]`:                          "2021-03-04",
		`[[ ago (toDate "2006-01-02" "2021-03-04") ]]`:           "10h0m0s",
		`[[ durationRound (toDate "2006-01-02" "2021-03-01") ]]`: "3d",
	} {
		dir := folder{jobFile: text}.write(t)
		wantJobs(t, dir, Options{Now: &now}, map[string]string{"job": want})
		wantError(t, dir, Options{}, "set the option now")
	}
}
