"""The claim check: does the evidence back each thing that an answer says?"""
