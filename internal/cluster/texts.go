package cluster

import (
	"regexp"
	"strings"
	"sync"
)

// Nomad has no error codes, so its texts are matched here, and nowhere else.
// The patterns are anchored, because the rest of an error may quote the user's job.
const wrappers = `(?:rpc error: |\d+ errors? occurred:\s+\* )*`

// onFirstUse spares each start of the provider the work: a plan starts it three times, and most meet no error.
func onFirstUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	deniedText = onFirstUse(`(?i)^` + wrappers +
		`(permission denied|ACL token (not found|expired|is invalid)|acl token lookup failed|failed to resolve ACL token)`)
	expiredText = onFirstUse(`^` + wrappers + `(failed to resolve ACL token: )?ACL token expired`)
	// Each endpoint has words of its own in front of Raft's. A broken connection counts only without them: it may be a plugin's.
	leaderlessText = onFirstUse(`(?i)^(?:` + wrappers + `[\w ]*(?:failed|error)[\w ]*: )*` + wrappers + `(no cluster leader|` +
		`node is not the leader|leadership (lost|transfer)|not ready to serve consistent reads|` +
		`raft is already shutdown|timed out enqueuing)|` +
		`^(rpc error: |failed to apply [^:]*: |failed to resolve ACL token: )*(no servers|failed to get conn|(unexpected )?EOF|` +
		`(session|stream|connection) (is )?(shutdown|shut down|closed|reset)|i/o deadline reached|` +
		`msgpack (de|en)code error|(read|write|dial) tcp )`)
	// A new cluster has a leader a moment before it can encrypt, and before it has a scheduler configuration.
	startingText = onFirstUse(`^(rpc error: |variable error: |encrypt: )*(keyring has not been|scheduler config not) initialized yet`)
	// RejectJobRegistration gives a 403 that no token but a management one gets past.
	frozenText   = onFirstUse(`^Job registration, dispatch, and scale are disabled`)
	needsTLSText = onFirstUse(`^Client sent an HTTP request to an HTTPS server`)
	noMethodText = onFirstUse(`^` + wrappers + `auth-method ".*" not found$`)

	absentText   = onFirstUse(`(?m)^(?:rpc error: |\s*\* )*job ".*" is in nonexistent (namespace ".*"|node pool ".*")\s*$`)
	occupiedText = onFirstUse(`no node meets constraints: [1-9]\d* nodes had existing volume`)
	countText    = onFirstUse(`(?m)^(?:rpc error: |\s*\* )*\d+ errors? occurred:\s*$`)
	rulesText    = onFirstUse(`(?m)\* failed to parse rules: (.*)`)
	positionText = onFirstUse(`input\.hcl:(\d+),(\d+)(-[\d,]+)?: `)
)

var sentinelTexts = []struct {
	sentinel error
	text     func() *regexp.Regexp
}{
	{ErrConflict, onFirstUse(`^` + wrappers + `Enforcing job modify index \d+: `)},
	{ErrUnknownRegion, onFirstUse(`^` + wrappers + `No path to region`)},
	{ErrACLsDisabled, onFirstUse(`^` + wrappers + `ACL support disabled`)},
	{ErrBootstrapped, onFirstUse(`^` + wrappers + `(ACL bootstrap already done|Invalid bootstrap reset index)`)},
	{ErrNoSuchToken, onFirstUse(`^` + wrappers + `cannot find token `)},
	{ErrNameTaken, onFirstUse(`^` + wrappers + `(ACL )?role with name \S+ already exists`)},
	{ErrDefaultTaken, onFirstUse(`^` + wrappers + `default (ACL auth )?method already exists`)},
	{ErrHasNodes, onFirstUse(`node pool "[^"]*" has nodes in regions`)},
	{ErrInUse, onFirstUse(`^` + wrappers + `(namespace|node pool) "[^"]*" ` +
		`(has (non-terminal|variables|volumes) |contains at least one )`)},
	{ErrFrozen, frozenText},
	{ErrEnterpriseOnly, onFirstUse(`^Nomad Enterprise only endpoint`)},

	// A volume's errors pass through a node and a plugin, each of which puts words in front.
	{ErrInUse, onFirstUse(`volume in use: |volume \S+ in use by alloc|while volume is in use|existing capability in use`)},
	{ErrNameTaken, onFirstUse(`volume name already exists on this node`)},
	{ErrNodeLost, onFirstUse(`^` + wrappers + `volume cannot be removed from unknown node`)},
	{ErrNotReady, onFirstUse(`^` + wrappers + `(No path to node|no CSI plugin named|no healthy controllers|plugin has no controller|` +
		`plugin (missing|"[^"]*" for volume)|` +
		`could not place volume .*(no node meets constraints|no such node)|validating volume .* failed: node "[^"]*" does not exist)|` +
		`(controller \w+ volume|HostVolume\.\w+ error): .*(No path to node|Unknown node|failed to find (clients|instances)|error ` +
		`getting plugin|plugin missing|CSI client error \(retryable\)|code = (Aborted|Unavailable))`)},
}

// Unwrap gives the sentinel error that Nomad's text stands for, if there is one.
func (e *RejectedError) Unwrap() error {
	for _, known := range sentinelTexts {
		if known.text().MatchString(e.Message) {
			return known.sentinel
		}
	}
	return nil
}

// Absent names the namespace and node pool that a job needs and Nomad lacks, and reports whether that is all that is wrong.
func (e *RejectedError) Absent() (names []string, only bool) {
	for _, match := range absentText().FindAllStringSubmatch(e.Message, -1) {
		names = append(names, match[1])
	}
	rest := countText().ReplaceAllString(absentText().ReplaceAllString(e.Message, ""), "")
	return names, names != nil && strings.TrimSpace(rest) == ""
}

// NodesHaveTheName reports whether a host volume found no node, and some were passed over for having one of its name.
func (e *RejectedError) NodesHaveTheName() bool { return occupiedText().MatchString(e.Message) }

// RulesFailure is what Nomad says of a policy's rules. It is empty if it has other reasons to refuse the policy.
func (e *RejectedError) RulesFailure() string {
	if match := rulesText().FindStringSubmatch(e.Message); match != nil {
		return match[1]
	}
	return ""
}

// ParseFailure is the refusal to parse a jobspec, with its positions in words.
func (e *RejectedError) ParseFailure() string {
	reason := strings.ReplaceAll(strings.TrimPrefix(e.Message, "Failed to parse job: "), "<nil>: ", "")
	return positionText().ReplaceAllString(reason, "line $1, column $2 of the jobspec: ")
}
