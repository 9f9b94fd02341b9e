// Tools installs the named programs, and prints their paths.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tools"
)

func main() {
	log.SetFlags(0)
	for _, name := range os.Args[1:] {
		at := slices.IndexFunc(tools.All, func(t tools.Tool) bool { return t.Name == name })
		if at < 0 {
			log.Fatalf("there is no tool %q; internal/dev/tools lists them", name)
		}
		path, err := tools.All[at].Path(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
