package stored

import "slices"

// Multiregion is a multiregion block (Nomad Enterprise).
type Multiregion struct{ Regions []Region }

// A Region of a multiregion job has a count for the groups whose own is 0.
type Region struct {
	Name  string
	Count int
}

// IsMultiregion is false of a nil job.
func (j *Job) IsMultiregion() bool {
	return j != nil && j.Multiregion != nil && len(j.Multiregion.Regions) > 0
}

// SentTo chooses the region through which a multiregion job is registered and read: the first preferred one that it
// runs in, or else its own first, as Nomad does. The result has that region's counts, but sends the jobspec's.
func (j *Job) SentTo(preferred ...string) *Job {
	region := j.Multiregion.Regions[0]
	for _, name := range slices.Backward(preferred) {
		if at := slices.IndexFunc(j.Multiregion.Regions, func(r Region) bool { return r.Name == name }); at >= 0 {
			region = j.Multiregion.Regions[at]
		}
	}
	local := *j
	local.Region, local.TaskGroups = region.Name, slices.Clone(j.TaskGroups)
	for i, group := range local.TaskGroups {
		if group.Count == 0 {
			local.TaskGroups[i].Count = region.Count
		}
	}
	return &local
}

// readIn keeps a multiregion job where it was found. Its own field may say "global".
func (j *Job) readIn(region string) {
	if j.IsMultiregion() && region != "" {
		j.Region = region
	}
}
