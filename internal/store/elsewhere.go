package store

import (
	"cmp"
	"context"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// replicated is the store of a type that is written in the authoritative region, and copied to the others.
type replicated interface{ isReplicated() }

func (Named[T]) isReplicated() {}

// GetElsewhere is for an object that this region has never shown. A replica that has stalled answers 404 for it, so it is
// missing only if no region has it. Indexes differ between regions, so what is found has no stamp, and stays Unconfirmed.
func GetElsewhere[T any](ctx context.Context, client cluster.Client, objects Store[T], key ObjectKey) (*Object[T], error) {
	if _, ok := objects.(replicated); !ok {
		return nil, nil
	}
	regions, err := client.Regions(ctx)
	if len(regions) < 2 {
		return nil, err
	}
	for _, region := range regions {
		live, failure := objects.Get(ctx, client.In(region), key)
		if live != nil {
			live.Stamp, live.Unconfirmed, live.region = ObjectStamp{}, errNotShown, region
			return live, nil
		}
		err = cmp.Or(err, failure)
	}
	return nil, err
}
