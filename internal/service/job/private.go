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
	// keptOnceKey means that the delete of a deposed copy has been refused for the sake of the job's counts.
	keptOnceKey = "kept_once"
)
