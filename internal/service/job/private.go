package job

// The keys of a job's private state, beside those of package lifecycle.
const (
	// recordKey holds a deploy.Record.
	recordKey = "job"
	// memoKey holds a memo, for a job that reads files.
	memoKey = "memo"
	// refreshedKey is set by a refresh and taken away by an update, so it tells that the plan may have had a refresh.
	refreshedKey = "holder"
	// replacementKey holds a replacement, on its way from a plan to a delete.
	replacementKey = "replacement"
	// deposedKey holds one of the marks below.
	deposedKey = "deposed"
)

const (
	// deposedMark is set by the plan call that an apply makes before the delete of a deposed copy, and of no other.
	deposedMark = `"deposed"`
	// refusedMark means that such a delete has been refused for the sake of the job's counts.
	refusedMark = `"refused"`
)
