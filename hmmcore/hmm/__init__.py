"""Hidden Markov models: inference, maximum likelihood, the number of states, and checks of a fit."""
