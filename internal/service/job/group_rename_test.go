package job_test

import "testing"

func TestAccCount_RenamedGroupKeepsItsCount(t *testing.T) {
	p := scaledByDefault(t)
	p.Scale("g", 5)
	p.Edit(`group "g"`, `group "web"`)
	saved := p.Plan()
	saved.Has("count: group[web] takes over from group[g], and starts at 5").Lacks("lowers")
	p.Scale("g", 6)
	saved.Apply()
	p.WantCounts("web=6")

	p.Edit(`group "web"`, `group "api"`)
	p.PlanDuringOutage().Apply()
	p.WantCounts("api=6")
	p.PlanNothing()

	p.Edit(`group "api"`, `group "g"`)
	p.Edit("count = 2", "count = 3")
	p.Apply().Has("count: 6 in group[api] -> 3 in group[g]", "This plan lowers a scaled count")
	p.WantCounts("g=3")
}

func TestAccCount_GroupThatIsSplitFallsOnlyAsThePlanShows(t *testing.T) {
	p := scaledByDefault(t)
	p.Scale("g", 5)
	p.Apply("-refresh-only")
	p.Edit(`group "g"`, `group "a"`)
	p.Edit("# more groups", "group \"b\" {\ncount = 3\nscaling { max = 9 }\n${local.no_deployment}\n${local.task}\n}")
	p.PlanDuringOutage().ApplyFails().Has("Refusing to lower a live count", `start group "a" at 2`, "plan again now that Nomad answers")

	saved := p.Plan()
	saved.Has("count: 5 in group[g] -> 2 in group[a]", "This plan lowers a scaled count", "renaming one group at a time")
	p.Scale("g", 7)
	saved.ApplyFails().Has("Refusing to lower a live count", "runs at 7")
	p.WantCounts("g=7")
	p.Apply()
	p.WantCounts("a=2 b=3")
}
