package diff

import (
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
)

// sample has a comment wherever a case may add something.
const sample = `
variable "tag" { default = "1.4" }
variable "password" { default = "" }
job "shop" {
  # job
  meta { owner = "ann" }
  update { max_parallel = 2 }
  group "api" {
    count = 2
    # group
    network {
      port "http" {}
      port "admin" {}
    }
    service {
      name     = "api"
      provider = "nomad"
      tags     = ["a"]
    }
    task "server" {
      driver = "docker"
      # task
      config {
        image = "api:${var.tag}"
        auth { password = "p1" }
      }
      env {
        DB_URL = "db://one/${var.password}"
        PORT   = 8080
      }
      template {
        destination = "local/a"
        data        = "first\nsecond\nthird"
      }
      template {
        destination = "local/b"
        data        = "other"
      }
      resources { memory = 128 }
    }
  }
  group "cache" {
    scaling { max = 9 }
    task "redis" {
      driver = "docker"
      meta { owner = "bob" }
    }
  }
}`

// edited takes old and new texts in turn.
func edited(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("the jobspec lacks %q", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func mustRead(t *testing.T, input spec.Input, basis spec.Basis) *Reading {
	t.Helper()
	r, err := Read(input, basis)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func readText(t *testing.T, text string) *Reading {
	t.Helper()
	return mustRead(t, spec.Input{Text: text, JSON: strings.Contains(text, `"ID"`)}, spec.Basis{})
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if a, b := strings.Join(got, "\n"), strings.Join(want, "\n"); a != b {
		t.Errorf("got:\n%s\nwant:\n%s", a, b)
	}
}

var public = Visibility{Level: PublicValues}

func changesBetween(before, after *Reading) []string {
	return Comparison{Before: before, After: after, Values: public, SinceNomad111: true}.Report().Lines()
}
