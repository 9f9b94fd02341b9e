// Package deploy decides what happens to a job at refresh, plan, apply and destroy.
//
// Its rule is that an apply does nothing that its plan could not have shown. The record of what the last refresh saw
// stands in for the plan. Each call is a straight line, with one pure function in its middle:
//
//	refresh   Refresh     reads the job, and driftOf names what differs
//	plan      Inputs.Plan takes the Facts that ReadJobspecs and Preview have gathered
//	apply     Inputs.Decide takes as much of Live as it asks for, and Deployer.Apply carries it out
//	destroy   Removal.admit takes the jobs concerned, and Deployer.Destroy stops them
//
// docs/guides/way-of-a-job.md follows a job through all of them.
package deploy
