"""Whether its sources bear a claim out: exact rules first, and then an entailment model."""
