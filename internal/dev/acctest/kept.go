package acctest

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record/packing"
)

// TraceLog is the file that Trace names.
const TraceLog = "trace.log"

// Trace makes the CLI and the provider log all that they can.
func (p *Project) Trace() { p.Env = append(p.Env, "TF_LOG=trace", "TF_LOG_PATH="+TraceLog) }

// EverythingKept is the state, the saved plan and the log, with base64 such as private state decoded.
func (p *Project) EverythingKept() Output {
	p.T.Helper()
	kept := p.Read("terraform.tfstate") + p.Read(TraceLog) + p.Run("show", "-json", SavedPlan).Text
	archive, err := zip.OpenReader(filepath.Join(p.Dir, SavedPlan))
	Check(p.T, err)
	defer archive.Close()
	for _, file := range archive.File {
		reader, err := file.Open()
		Check(p.T, err)
		content, err := io.ReadAll(reader)
		Check(p.T, err)
		kept += string(content)
	}
	for _, word := range regexp.MustCompile(`"private": ?"([^"]+)"`).FindAllStringSubmatch(kept, -1) {
		outer, _ := base64.StdEncoding.DecodeString(word[1])
		// A provider on the older SDK has plain JSON there.
		kept += string(outer)
		if json.Unmarshal(outer, new(map[string][]byte)) == nil {
			kept += p.decodePrivate(outer)
		}
	}
	return NewOutput(p.T, kept)
}

// Private is a resource's private state, decoded.
func (p *Project) Private(address string) Output {
	p.T.Helper()
	return NewOutput(p.T, p.decodePrivate(p.State()[address].Private))
}

func (p *Project) decodePrivate(data []byte) string {
	p.T.Helper()
	var keys map[string][]byte
	err := json.Unmarshal(data, &keys)
	for key, value := range keys {
		if err == nil {
			keys[key], err = packing.Unpack(value)
		}
	}
	Check(p.T, err)
	return fmt.Sprintf("%s", keys)
}
