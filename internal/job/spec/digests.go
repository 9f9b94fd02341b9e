package spec

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

func (s *site) written(arguments string) string {
	return fmt.Sprintf(`%s("%s")`, s.function, strings.ReplaceAll(arguments, "\n", `", "`))
}

// hashes are part of the state's format.
func (f *fileCalls) hashes() map[string]string {
	hashes := map[string]string{}
	for _, s := range f.sites {
		for arguments, result := range s.results {
			hashes[s.written(arguments)] = hashResult(result)
		}
	}
	return hashes
}

func hashResult(result cty.Value) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(literal(result))))
}

// digests agree with Terraform's filesha256().
func (f *fileCalls) digests() map[string]string {
	digests := map[string]string{}
	for _, s := range f.sites {
		for arguments, result := range s.results {
			name, content := arguments, []byte(nil)
			switch s.function {
			case "basename", "dirname":
				continue
			case "file":
				content = []byte(result.AsString())
			case "filebase64":
				content, _ = base64.StdEncoding.DecodeString(result.AsString()) // The function has just encoded it.
			default:
				name, content = s.written(arguments), []byte(literal(result))
			}
			digests[name] = fmt.Sprintf("%x", sha256.Sum256(content))
		}
	}
	if f.secret && len(digests) > 0 {
		// A path may be built from a secret.
		return map[string]string{"all files": fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, digests)))}
	}
	return digests
}
