package pack

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"
)

// text/template cannot be stopped from outside. So each tree gets calls of these functions, through which it pays as it runs.
const (
	stepHook    = "_step"
	enterHook   = "_enter"
	leaveHook   = "_leave"
	printHook   = "_print"
	oldFormHook = "_field"
	clusterHook = "_nomad"
)

func (r *renderer) hooks() template.FuncMap {
	return template.FuncMap{
		stepHook:  func(steps int) (string, error) { return "", r.budget.step(steps) },
		enterHook: func() (string, error) { return "", r.budget.enter() },
		leaveHook: func() string {
			r.budget.leave()
			return ""
		},
		printHook: func(value any) (any, error) {
			_, err := r.budget.pay(value)
			return value, err
		},
		oldFormHook: refuseOldForm,
		clusterHook: asksCluster,
	}
}

// refuseOldForm passes on a value whose field is about to be read. Without it, a pack in the older syntax could render as empty values.
func refuseOldForm(field string, owner any) (any, error) {
	if c, isContext := owner.(packContext); isContext && c[field] == nil {
		return nil, fmt.Errorf(`.%s is of the older template syntax, which is not supported; `+
			`write var "NAME" . for .my.NAME, and meta "pack.name" . for .nomad_pack.pack.name`, field)
	}
	return owner, nil
}

// An instrumenter rewrites the trees of one pack.
type instrumenter struct {
	// oldRoots are the fields that a context had in the older syntax.
	oldRoots []string
	depth    int
	tooDeep  bool
}

func (in *instrumenter) tree(tree *parse.Tree) error {
	// An empty definition has to stay so, or it would replace another.
	if parse.IsEmptyTree(tree.Root) {
		return nil
	}
	root := tree.Root
	in.paid(root)
	root.Nodes = slices.Concat([]parse.Node{action(root.Pos, enterHook)}, root.Nodes, []parse.Node{action(root.Pos, leaveHook)})
	if in.tooDeep {
		return fmt.Errorf("%s: %w", tree.ParseName, errTooDeep)
	}
	return nil
}

// paid makes a list pay for its own steps each time that it is run.
func (in *instrumenter) paid(list *parse.ListNode) {
	if list == nil {
		return
	}
	steps := 1
	for _, node := range list.Nodes {
		steps += in.node(node)
	}
	count := &parse.NumberNode{NodeType: parse.NodeNumber, Pos: list.Pos, IsInt: true, Int64: int64(steps), Text: strconv.Itoa(steps)}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(action(list.Pos, stepHook, count)))
}

// node gives the steps that it takes, without those of the lists in it.
func (in *instrumenter) node(node parse.Node) (steps int) {
	in.depth++
	defer func() { in.depth-- }()
	if in.depth > maxDepth {
		in.tooDeep = true
		return 0
	}
	switch n := node.(type) {
	case *parse.ActionNode:
		steps = in.pipe(n.Pipe)
		if len(n.Pipe.Decl) == 0 {
			n.Pipe.Cmds = append(n.Pipe.Cmds, command(n.Pos, printHook))
		}
	case *parse.IfNode:
		steps = in.branch(&n.BranchNode)
	case *parse.RangeNode:
		steps = in.branch(&n.BranchNode)
	case *parse.WithNode:
		steps = in.branch(&n.BranchNode)
	case *parse.TemplateNode:
		steps = in.pipe(n.Pipe)
	case *parse.PipeNode:
		steps = in.pipe(n)
	case *parse.ChainNode:
		steps = in.node(n.Node)
	case *parse.IdentifierNode:
		if strings.HasPrefix(n.Ident, "nomad") {
			n.Ident = clusterHook
		}
	}
	return steps + 1
}

func (in *instrumenter) branch(n *parse.BranchNode) int {
	in.paid(n.List)
	in.paid(n.ElseList)
	return in.pipe(n.Pipe)
}

func (in *instrumenter) pipe(pipe *parse.PipeNode) (steps int) {
	if pipe == nil {
		return 0
	}
	for _, cmd := range pipe.Cmds {
		for i, argument := range cmd.Args {
			steps += in.node(argument)
			cmd.Args[i] = in.checkingOldForm(argument)
		}
	}
	return steps
}

// checkingOldForm turns .my.name into (_field "my" .).my.name. Only at run time is it known whether the dot is a context.
func (in *instrumenter) checkingOldForm(node parse.Node) parse.Node {
	var owner parse.Node
	var fields []string
	at := node.Position()
	switch n := node.(type) {
	case *parse.FieldNode:
		owner, fields = &parse.DotNode{NodeType: parse.NodeDot, Pos: at}, n.Ident
	case *parse.VariableNode:
		owner, fields = &parse.VariableNode{NodeType: parse.NodeVariable, Pos: at, Ident: n.Ident[:1]}, n.Ident[1:]
	}
	if len(fields) == 0 || !slices.Contains(in.oldRoots, fields[0]) {
		return node
	}
	name := &parse.StringNode{NodeType: parse.NodeString, Pos: at, Quoted: strconv.Quote(fields[0]), Text: fields[0]}
	return &parse.ChainNode{NodeType: parse.NodeChain, Pos: at, Node: action(at, oldFormHook, name, owner).Pipe, Field: fields}
}

func command(at parse.Pos, function string, arguments ...parse.Node) *parse.CommandNode {
	name := parse.NewIdentifier(function).SetPos(at)
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: append([]parse.Node{name}, arguments...)}
}

func action(at parse.Pos, function string, arguments ...parse.Node) *parse.ActionNode {
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{command(at, function, arguments...)}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipe}
}
