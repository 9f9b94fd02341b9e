package cluster

import "testing"

func TestLeaderlessText(t *testing.T) {
	for text, want := range map[string]bool{
		"No cluster leader": true,
		"raft apply failed: leadership lost while committing log":              true,
		"rpc error: 1 error occurred:\n\t* node is not the leader":             true,
		"rpc error: failed to apply Raft log: leadership transfer in progress": true,
		"rpc error: EOF": true,
		"1 error occurred:\n\t* controller create volume: EOF":               false,
		"1 error occurred:\n\t* Task group \"leadership lost\" has no tasks": false,
	} {
		if got := leaderlessText().MatchString(text); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}
