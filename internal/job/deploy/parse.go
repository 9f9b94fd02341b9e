package deploy

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// parse gives the job as a change for Nomad, and checks all that needs no live job.
func (d *Deployer) parse(ctx context.Context, client cluster.Client, in Inputs) (stored.Change, error) {
	key, err := in.localKey()
	if err != nil {
		return stored.Change{}, err
	}
	parsed := d.parsed.Take(in.Spec)
	if parsed == nil {
		parsed, err = stored.Parse(ctx, client, in.Spec, cmp.Or(key.Namespace, api.DefaultNamespace))
	}
	if err != nil {
		return stored.Change{Key: key}, err
	}
	key, err = in.Locate(in.Spec, parsed, in.currentRegion())
	if err != nil {
		return stored.Change{}, err
	}
	if parsed.IsMultiregion() {
		parsed = parsed.SentTo(key.Region)
	}
	return in.change(key, parsed, in.Spec), in.checkParsed(key, parsed)
}

func (in Inputs) checkParsed(key stored.Key, parsed *stored.Job) error {
	errs := []error{
		in.CheckMultiregion(parsed.IsMultiregion()), in.CheckKind(parsed.Kind(), parsed.Finite()), in.Spec.CheckPublic("job's ID", key.ID),
	}
	for _, group := range parsed.TaskGroups {
		errs = append(errs, in.Spec.CheckPublic("name of a group", group.Name))
		for _, task := range group.Tasks {
			errs = append(errs, in.Spec.CheckPublic("name of a task", task.Name))
		}
	}
	return errors.Join(errs...)
}
