"""A learner that sees only what a person sees, and weighs candidate rules by how well they predicted it."""
