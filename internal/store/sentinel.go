package store

// SentinelPolicies is their store.
var SentinelPolicies Store[SentinelPolicy] = Named[SentinelPolicy]{
	Noun: "Sentinel policy", Route: "/v1/sentinel/policy", ListRoute: "/v1/sentinel/policies", ReadNeeds: needsManagement,
	WriteNeeds: needsManagement,
	Unsent:     []string{"Hash"},
	Text:       func(p *SentinelPolicy) *string { return &p.Description },
}

// A SentinelPolicy is a rule that Nomad Enterprise holds each submission in its scope to.
type SentinelPolicy struct{ Name, Description, Scope, EnforcementLevel, Policy string }
