package spec

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// keptTrees is ample for the old and the new text of each job that Terraform works on at once.
	keptTrees = 64
	keptBytes = 32 << 20
	// bytesPerToken is about what a tree takes beside its text.
	bytesPerToken = 140
)

// trees has each text that was asked for lately, so that a process parses a jobspec once.
var trees = newTreeCache(keptBytes)

type treeCache struct {
	mu              sync.Mutex
	byText          *simplelru.LRU[string, *keptTree]
	bytes, maxBytes int
}

// A keptTree has no bytes until it is parsed.
type keptTree struct {
	parsed func() (*hclsyntax.Body, error)
	bytes  int
}

func newTreeCache(maxBytes int) *treeCache {
	c := &treeCache{maxBytes: maxBytes}
	c.byText, _ = simplelru.NewLRU(keptTrees, func(_ string, tree *keptTree) { c.bytes -= tree.bytes }) // The size is valid.
	return c
}

// sharedTree gives one that must not be changed.
func sharedTree(text string) (*hclsyntax.Body, error) { return trees.of(text) }

func (c *treeCache) of(text string) (*hclsyntax.Body, error) { return c.entryOf(text).parsed() }

func (c *treeCache) entryOf(text string) *keptTree {
	c.mu.Lock()
	defer c.mu.Unlock()
	if tree, isKept := c.byText.Get(text); isKept {
		return tree
	}
	tree := &keptTree{}
	tree.parsed = sync.OnceValues(func() (*hclsyntax.Body, error) {
		body, tokens, err := parseText(text, "")
		c.weigh(text, tree, 2*len(text)+tokens*bytesPerToken)
		return body, err
	})
	c.byText.Add(text, tree)
	return tree
}

// weigh keeps two trees of any size: the old and the new text of one job.
func (c *treeCache) weigh(text string, tree *keptTree, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, _ := c.byText.Get(text); kept == tree {
		tree.bytes, c.bytes = bytes, c.bytes+bytes
	}
	for c.bytes > c.maxBytes && c.byText.Len() > 2 {
		c.byText.RemoveOldest()
	}
}
