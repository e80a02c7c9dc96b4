"""Surveys in the JSON of SurveyJS: reading and checking them, and their answers."""
