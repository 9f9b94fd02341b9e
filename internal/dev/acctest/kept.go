package acctest

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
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
		var keys map[string][]byte
		outer, _ := base64.StdEncoding.DecodeString(word[1])
		Check(p.T, json.Unmarshal(outer, &keys))
		kept += fmt.Sprintf("%s", keys)
	}
	return NewOutput(p.T, kept)
}

// Private is a resource's private state, decoded.
func (p *Project) Private(address string) Output {
	p.T.Helper()
	var keys map[string][]byte
	Check(p.T, json.Unmarshal(p.State()[address].Private, &keys))
	return NewOutput(p.T, fmt.Sprintf("%s", keys))
}
