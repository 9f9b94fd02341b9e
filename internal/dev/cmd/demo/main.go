// Demo plans without a Nomad, applies, scales and deploys, and shows that the count holds.
package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/lab"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

const (
	jobID    = "api"
	scaledTo = 4
)

var worthShowing = regexp.MustCompile(`(?m)^(- Installed .*|Warning: Nomad is not reachable.*|Plan: .*|(Apply|Destroy) complete.*)$`)

type demo struct {
	*tfcli.Workspace
	nomad *devnomad.Agent
}

func main() { lab.Main(run) }

func run(ctx context.Context, l *lab.Lab) error {
	fmt.Println("1. Building the provider, and installing it into a scratch folder.")
	d, err := prepare(ctx, l)
	if err != nil {
		return err
	}
	step := func(text string, do func() error) func() error {
		return func() error { fmt.Println(text); return do() }
	}
	cli := func(args ...string) func() error { return func() error { return d.show(ctx, args) } }
	return lab.InTurn(
		cli("init"),
		step("2. Planning examples/autoscaled-job. No Nomad exists yet.", cli("plan", "-out=first.tfplan")),
		step("3. Starting Nomad at "+d.nomad.Address+", and applying that plan.", d.nomad.Launch),
		cli("apply", "first.tfplan"), func() error { return d.report("1", 1) },
		step(fmt.Sprintf("4. Scaling the job to %d, as an autoscaler would.", scaledTo), func() error { return d.scale(ctx) }),
		step("5. Deploying release 2. The jobspec still says count = 1.", cli("apply", "-auto-approve", "-var=release=2")),
		func() error { return d.report("2", scaledTo) },
		step("6. The count held. Cleaning up.", cli(tfcli.Destroy...)))
}

func prepare(ctx context.Context, l *lab.Lab) (d demo, err error) {
	cli, err := tfcli.Selected(ctx)
	if err != nil {
		return d, err
	}
	d.nomad, err = devnomad.New(ctx, devnomad.Options{Client: true})
	if err != nil {
		return d, err
	}
	l.Cleanup(d.nomad.Stop)
	root, err := tools.Root()
	if err == nil {
		err = lab.Install(ctx, root, l.Dir)
	}
	if err == nil {
		d.Workspace, err = l.MainExample(cli, l.Dir, d.nomad.Address)
	}
	return d, err
}

func (d demo) show(ctx context.Context, args []string) error {
	fmt.Printf("   $ %s %s\n", d.Name, strings.Join(args, " "))
	output, err := d.Run(ctx, args...)
	for _, line := range worthShowing.FindAllString(output, -1) {
		fmt.Println("     " + line)
	}
	return err
}

func (d demo) scale(ctx context.Context) error {
	if err := d.nomad.Scale(jobID, jobID, scaledTo); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return devnomad.Until(ctx, func() error {
		deployment, _, err := d.nomad.API.Jobs().LatestDeployment(jobID, nil)
		if err == nil && (deployment.JobVersion == 0 || deployment.Status != api.DeploymentStatusSuccessful) {
			err = errors.New("the new instances did not become healthy")
		}
		return err
	})
}

// report asks Nomad itself.
func (d demo) report(release string, count int) error {
	live, err := d.nomad.Job("", jobID)
	if live == nil {
		return errors.Join(errors.New("the job is not in Nomad"), err)
	}
	group := live.TaskGroups[0]
	fmt.Printf("   Nomad runs release %s with count %d.\n", group.Tasks[0].Env["RELEASE"], *group.Count)
	if group.Tasks[0].Env["RELEASE"] != release || *group.Count != count {
		return fmt.Errorf("it should be release %s with count %d", release, count)
	}
	return nil
}
