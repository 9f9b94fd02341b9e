// Package stored handles a job as Nomad has it, in JSON: it parses, reads, compares, registers and stops one.
//
// A job travels as the JSON it came in, so that fields newer than this provider are kept.
package stored

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/nomad/api"
)

// A Job is the fields that the provider looks at, over the whole JSON.
type Job struct {
	ID, Name, Namespace, Region, Type, ParentID string
	Status, StatusDescription                   string

	Priority                int64
	AllAtOnce, Stop, Stable bool
	// Dispatched is true of a child, which keeps its parent's parameterized block.
	Dispatched bool

	Version, CreateIndex, ModifyIndex, JobModifyIndex uint64
	SubmitTime                                        int64

	Datacenters      []string
	Constraints      []Constraint
	Meta             map[string]string
	Update           *Update
	Periodic         *Periodic
	ParameterizedJob *struct{}
	Multiregion      *Multiregion
	TaskGroups       []Group

	raw []byte
}

// A Group is a task group.
type Group struct {
	Name     string
	Count    int
	Meta     map[string]string
	Scaling  *struct{ Min, Max *int }
	Update   *Update
	Volumes  map[string]Volume
	Tasks    []Task
	Services []Service

	ShutdownDelay time.Duration
}

// A Task has a Kind if it is a proxy or gateway of the service mesh.
type Task struct {
	Name, Driver, Kind         string
	Meta                       map[string]string
	VolumeMounts               []Mount
	Services                   []Service
	Templates                  []Template
	Secrets                    []Secret
	KillTimeout, ShutdownDelay time.Duration
}

// A Service is in Consul unless its Provider is "nomad".
type Service struct {
	Name, Provider string
	Checks         []Check
}

// Check is a check block.
type Check struct{ Name, OnUpdate string }

// Template is a template block.
type Template struct {
	EmbeddedTmpl, DestPath, ChangeMode string
	Once                               bool
}

// Secret is a secret block. Each provider has a Config of its own, in which a name may have any type.
type Secret struct {
	Provider, Path string
	Config         struct{ Namespace any }
}

// Constraint is a constraint block.
type Constraint struct{ LTarget, Operand, RTarget string }

// Update is an update block.
type Update struct {
	Stagger, MinHealthyTime, HealthyDeadline time.Duration
	MaxParallel, Canary                      int64
	HealthCheck                              string
	AutoRevert                               bool
}

// Periodic is a periodic block.
type Periodic struct {
	Enabled, ProhibitOverlap bool
	Spec, SpecType, TimeZone string
}

// Volume is a group's volume block.
type Volume struct {
	Name, Type, Source string
	ReadOnly           bool
}

// Mount is a task's volume_mount block.
type Mount struct {
	Volume, Destination string
	ReadOnly            bool
}

// UnmarshalJSON keeps the JSON beside the fields.
func (j *Job) UnmarshalJSON(data []byte) error {
	type fields Job
	if err := json.Unmarshal(data, (*fields)(j)); err != nil {
		return fmt.Errorf("decoding the job: %w", err)
	}
	j.raw = append([]byte(nil), data...)
	return nil
}

// Key says where the job is.
func (j *Job) Key() Key { return Key{ID: j.ID, Namespace: j.Namespace, Region: j.Region} }

// Runs reports whether the job exists and is not stopped.
func (j *Job) Runs() bool { return j != nil && !j.Stop }

// Group returns the group of that name, or nil. A nil job has no groups.
func (j *Job) Group(name string) *Group {
	if j == nil {
		return nil
	}
	for i := range j.TaskGroups {
		if j.TaskGroups[i].Name == name {
			return &j.TaskGroups[i]
		}
	}
	return nil
}

// Kind names what Nomad does not let a register change.
func (j *Job) Kind() string { return Kind(j.Type, j.Periodic != nil, j.ParameterizedJob != nil) }

// Kind is that of a job with these settings. An empty scheduler is Nomad's default.
func Kind(scheduler string, periodic, parameterized bool) string {
	kind := cmp.Or(scheduler, api.JobTypeService)
	if periodic {
		kind = "periodic " + kind
	}
	if parameterized {
		kind = "parameterized " + kind
	}
	return kind
}

// Launches reports whether a job of this kind is periodic or parameterized.
func Launches(kind string) bool {
	return strings.HasPrefix(kind, "periodic ") || strings.HasPrefix(kind, "parameterized ")
}

// Launches reports whether the job runs nothing itself, but launches children.
func (j *Job) Launches() bool { return j.Periodic != nil || j.Dispatchable() }

// Dispatchable reports whether the job is a parameterized one.
func (j *Job) Dispatchable() bool { return j.ParameterizedJob != nil && !j.Dispatched }

// Finite reports whether the job runs to an end.
func (j *Job) Finite() bool { return IsFinite(j.Type) && !j.Launches() }

// IsFinite reports whether a job of this kind runs to an end.
func IsFinite(kind string) bool { return kind == api.JobTypeBatch || kind == api.JobTypeSysbatch }

// PerNode reports whether the job runs on every node that fits, whatever its counts.
func (j *Job) PerNode() bool { return j.Type == api.JobTypeSystem || j.Type == api.JobTypeSysbatch }

// Finished reports whether the job has ended of itself. Nomad also calls one dead that is stopped or at count 0.
func (j *Job) Finished() bool { return j.Status == StatusDead && !j.Stop && j.Counts().Any() }

// StatusDead is the status of a job that neither runs nor waits to.
const StatusDead = "dead"

// TimeToStop is the longest that the job's own settings let an allocation take to stop.
func (j *Job) TimeToStop() time.Duration {
	var longest time.Duration
	for _, group := range j.TaskGroups {
		// Leaders, main tasks and sidecars stop one after another.
		total := group.ShutdownDelay
		for _, task := range group.Tasks {
			total += task.KillTimeout + task.ShutdownDelay
		}
		longest = max(longest, total)
	}
	return longest
}
