package diff

import (
	"fmt"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

func TestReport_BesideAStoredJob(t *testing.T) {
	const (
		consul  = `{"LTarget": "${attr.consul.version}", "Operand": "semver", "RTarget": ">= 1.8.0"}`
		linux   = `{"LTarget": "${attr.kernel.name}", "Operand": "=", "RTarget": "linux"}`
		service = `"Services": [{"Name": "s"}], `
	)
	stored := func(group string) *Reading {
		return mustRead(t,
			spec.Input{JSON: true, Text: fmt.Sprintf(`{"ID": "j", "Name": "j", "NodePool": "default", "TaskGroups": [{"Name": "api",
			"Update": {"MaxParallel": 1}, %s, "Tasks": [{"Name": "server", "Identity": {"Name": "default"}}]}]}`, group)}, spec.Basis{})
	}
	for name, c := range map[string]struct {
		imported, own string
		want          []string
	}{
		"an implied constraint":    {service + `"Constraints": [` + consul + `]`, `service { name = "s" }`, nil},
		"one that nothing implies": {`"Constraints": [` + consul + `]`, "", []string{"group[api].constraint: removed", inPlace}},
		"the user's own, beside that": {
			service + `"Constraints": [` + linux + `, ` + consul + `]`,
			`service { name = "s" }`, []string{"group[api].constraint: removed", inPlace},
		},
		"its cause is removed": {service + `"Constraints": [` + consul + `]`, "", []string{"group[api].service: removed", inPlace}},
		"a check's name": {
			`"Services": [{"Name": "s", "Checks": [{"Name": "alive", "Type": "tcp"}]}]`,
			"service {\nname = \"s\"\ncheck { type = \"tcp\" }\n}",
			[]string{"group[api].service.check.name: changed", inPlace},
		},
		"a port that is only named like Nomad's": {
			`"Networks": [{"DynamicPorts": [{"Label": "connect-proxy-s"}]}]`, "network {}",
			[]string{"group[api].network.port[connect-proxy-s]: removed", replaces},
		},
	} {
		t.Run(name, func(t *testing.T) {
			own := readText(t, "job \"j\" {\ngroup \"api\" {\n"+c.own+"\ntask \"server\" {}\n}\n}")
			wantLines(t, changesBetween(stored(c.imported), own), c.want...)
		})
	}
	t.Run("an edit of the JSON itself", func(t *testing.T) {
		wantLines(t, changesBetween(stored(service+`"Constraints": [`+consul+`]`), stored(service+`"Count": 1`)),
			"group[api].constraint: removed", inPlace)
	})
}
