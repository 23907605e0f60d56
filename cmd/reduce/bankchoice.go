package main

import (
	"strings"

	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/internal/app/cli"
)

// bankChoice is a --bank flag, whose bank is checked against each motion model that turns up.
type bankChoice struct {
	nameOrFile string
	// any is the bank for samples of an unknown model.
	any     *filters.Bank
	byModel map[string]*filters.Bank
}

func chooseBank(nameOrFile string) (*bankChoice, error) {
	bank, err := filters.Find(nameOrFile, "")
	return newBankChoice(nameOrFile, bank), cli.Usage(err)
}

func newBankChoice(nameOrFile string, bank *filters.Bank) *bankChoice {
	return &bankChoice{nameOrFile, bank, map[string]*filters.Bank{}}
}

func (c *bankChoice) forModel(model string) (bank *filters.Bank, err error) {
	if !strings.EqualFold(c.nameOrFile, "ica") {
		return c.any, c.any.Suits(model)
	}
	if bank = c.byModel[model]; bank != nil { // each preset has its own
		return bank, nil
	}
	// Refusals are not kept: a service may be sent any number of unknown models.
	if bank, err = filters.Find(c.nameOrFile, model); err == nil {
		c.byModel[model] = bank
	}
	return bank, err
}
