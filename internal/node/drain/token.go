package drain

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

const blindToken = "The token cannot see all jobs"

// A namespaceRule is one of a policy, with the capabilities that Nomad has made of it.
type namespaceRule struct {
	Name         string
	Capabilities []string
	policy       string
}

// checkSeesAllJobs is needed since Nomad's lists silently omit what a token may not read, and even the namespaces of that.
func (d *Drainer) checkSeesAllJobs(ctx context.Context, client cluster.Client) error {
	if d.seesAllJobs.Load() {
		return nil
	}
	// Only a wildcard can cover this namespace.
	_, err := cluster.Call[cluster.Nothing](ctx, client, cluster.Request{Path: "/v1/allocations", Namespace: rand.Text()})
	if denied, ok := errors.AsType[*cluster.DeniedError](err); ok {
		return notice.New(blindToken, "Nomad answered 403 (%s). A drain has to see that each service finds a new place, "+
			`so it does not begin. Give the token read-job in namespace "*".`, denied.Message)
	}
	if err != nil {
		return err
	}
	rules, err := readOwnRules(ctx, client)
	if hiding := hidingRule(rules); hiding != nil {
		return notice.New(blindToken, `The rule namespace %q of policy %q takes the place of the rule for "*", and does not allow `+
			"read-job. A drain has to see that each service finds a new place, so it does not begin. "+
			`Give that rule capabilities = ["read-job", "plan-job"], or "submit-job" in place of the latter.`, hiding.Name, hiding.policy)
	}
	d.seesAllJobs.Store(err == nil)
	return err
}

// readOwnRules gives none for a token that no rule limits.
func readOwnRules(ctx context.Context, client cluster.Client) (rules []namespaceRule, err error) {
	token, err := client.Self(ctx)
	if errors.Is(err, cluster.ErrACLsDisabled) || token.Type == "management" {
		return nil, nil
	}
	// Any other token is shown its own policies, with those of its roles.
	policies, err := cluster.Call[[]struct{ Name string }](ctx, client, cluster.Request{Path: "/v1/acl/policies"})
	if err != nil {
		return nil, err
	}
	for _, listed := range policies {
		policy, err := cluster.Call[struct {
			RulesJSON struct{ Namespaces []namespaceRule }
		}](ctx, client, cluster.Request{Path: "/v1/acl/policy/" + url.PathEscape(listed.Name)})
		if err != nil {
			return nil, err
		}
		for _, rule := range policy.RulesJSON.Namespaces {
			rule.policy = listed.Name
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

// hidingRule finds a rule under which jobs cannot be read. Nomad unites the rules of one name, and takes only the closest name.
func hidingRule(rules []namespaceRule) *namespaceRule {
	byName := map[string][]namespaceRule{}
	for _, rule := range rules {
		byName[rule.Name] = append(byName[rule.Name], rule)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		with := func(capability string) int {
			return slices.IndexFunc(byName[name], func(rule namespaceRule) bool { return slices.Contains(rule.Capabilities, capability) })
		}
		if denying := with("deny"); denying >= 0 {
			return &byName[name][denying]
		}
		if with("read-job") < 0 {
			return &byName[name][0]
		}
	}
	return nil
}
