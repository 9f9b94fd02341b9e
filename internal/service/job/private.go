package job

// The keys of a job's private state, beside lifecycle.BlindKey.
const (
	// recordKey holds a deploy.Record.
	recordKey = "job"
	// memoKey holds a memo, for a job that reads files.
	memoKey = "memo"
	// holderKey holds the resource's holder ID. A refresh sets it and an apply takes it away,
	// so it also tells that the plan may have had a refresh.
	holderKey = "holder"
	// replacementKey holds a replacement, on its way from a plan to a delete.
	replacementKey = "replacement"
)
