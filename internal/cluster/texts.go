package cluster

import (
	"regexp"
	"strings"
)

// Nomad has no error codes, so its texts are matched here, and nowhere else.
// The patterns are anchored, because the rest of an error may quote the user's job.
const wrappers = `(?:rpc error: |\d+ errors? occurred:\s+\* )*`

var (
	deniedText = regexp.MustCompile(`(?i)^` + wrappers +
		`(permission denied|ACL token (not found|expired|is invalid)|acl token lookup failed|failed to resolve ACL token)`)
	leaderlessText = regexp.MustCompile(`(?i)^(rpc error: |failed to apply [^:]*: |failed to resolve ACL token: )*(no cluster leader|no servers|` +
		`node is not the leader|leadership (lost|transfer)|not ready to serve consistent reads|raft is already shutdown|` +
		`timed out enqueuing|failed to get conn|(unexpected )?EOF|(session|stream|connection) (is )?(shutdown|shut down|closed|reset)|` +
		`i/o deadline reached|msgpack (de|en)code error|(read|write|dial) tcp )`)
	// A new cluster has a leader a moment before it can encrypt, and before it has a scheduler configuration.
	startingText = regexp.MustCompile(`^(rpc error: |variable error: |encrypt: )*(keyring has not been|scheduler config not) initialized yet`)
	// RejectJobRegistration gives a 403 that no token but a management one gets past.
	frozenText   = regexp.MustCompile(`^Job registration, dispatch, and scale are disabled`)
	needsTLSText = regexp.MustCompile(`^Client sent an HTTP request to an HTTPS server`)
	noMethodText = regexp.MustCompile(`^` + wrappers + `auth-method ".*" not found$`)

	absentText   = regexp.MustCompile(`(?m)^(?:rpc error: |\s*\* )*job ".*" is in nonexistent (namespace ".*"|node pool ".*")\s*$`)
	occupiedText = regexp.MustCompile(`no node meets constraints: [1-9]\d* nodes had existing volume`)
	countText    = regexp.MustCompile(`(?m)^(?:rpc error: |\s*\* )*\d+ errors? occurred:\s*$`)
	positionText = regexp.MustCompile(`input\.hcl:(\d+),(\d+)(-[\d,]+)?: `)
)

var sentinelTexts = []struct {
	sentinel error
	text     *regexp.Regexp
}{
	{ErrConflict, regexp.MustCompile(`^` + wrappers + `Enforcing job modify index \d+: `)},
	{ErrUnknownRegion, regexp.MustCompile(`^` + wrappers + `No path to region`)},
	{ErrACLsDisabled, regexp.MustCompile(`^` + wrappers + `ACL support disabled`)},
	{ErrBootstrapped, regexp.MustCompile(`^` + wrappers + `(ACL bootstrap already done|Invalid bootstrap reset index)`)},
	{ErrNameTaken, regexp.MustCompile(`^` + wrappers + `(ACL )?role with name \S+ already exists`)},
	{ErrDefaultTaken, regexp.MustCompile(`^` + wrappers + `default (ACL auth )?method already exists`)},
	{ErrInUse, regexp.MustCompile(`^` + wrappers + `(namespace|node pool) "[^"]*" ` +
		`(has (non-terminal|variables|volumes) |contains at least one )`)},
	{ErrEnterpriseOnly, regexp.MustCompile(`^Nomad Enterprise only endpoint`)},

	// A volume's errors pass through a node and a plugin, each of which puts words in front.
	{ErrInUse, regexp.MustCompile(`volume in use: |volume \S+ in use by alloc|while volume is in use|existing capability in use`)},
	{ErrNameTaken, regexp.MustCompile(`volume name already exists on this node`)},
	{ErrNodeLost, regexp.MustCompile(`^` + wrappers + `volume cannot be removed from unknown node`)},
	{ErrNotReady, regexp.MustCompile(`^` + wrappers + `(no CSI plugin named|no healthy controllers|plugin has no controller|plugin (missing|"[^"]*" for volume)|` +
		`could not place volume .*(no node meets constraints|no such node)|validating volume .* failed: node "[^"]*" does not exist)|` +
		`(controller \w+ volume|HostVolume\.\w+ error): .*(No path to node|Unknown node|failed to find (clients|instances)|error getting plugin|plugin missing|CSI client error \(retryable\)|code = (Aborted|Unavailable))`)},
}

// Unwrap gives the sentinel error that Nomad's text stands for, if there is one.
func (e *RejectedError) Unwrap() error {
	for _, known := range sentinelTexts {
		if known.text.MatchString(e.Message) {
			return known.sentinel
		}
	}
	return nil
}

// Absent names the namespace and node pool that a job needs and Nomad lacks, and reports whether that is all that is wrong.
func (e *RejectedError) Absent() (names []string, only bool) {
	for _, match := range absentText.FindAllStringSubmatch(e.Message, -1) {
		names = append(names, match[1])
	}
	rest := countText.ReplaceAllString(absentText.ReplaceAllString(e.Message, ""), "")
	return names, names != nil && strings.TrimSpace(rest) == ""
}

// NodesHaveTheName reports whether a host volume found no node, and some were passed over for having one of its name.
func (e *RejectedError) NodesHaveTheName() bool { return occupiedText.MatchString(e.Message) }

// ParseFailure is the refusal to parse a jobspec, with its positions in words.
func (e *RejectedError) ParseFailure() string {
	reason := strings.ReplaceAll(strings.TrimPrefix(e.Message, "Failed to parse job: "), "<nil>: ", "")
	return positionText.ReplaceAllString(reason, "line $1, column $2 of the jobspec: ")
}
