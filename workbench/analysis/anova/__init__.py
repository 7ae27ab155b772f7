"""Procrustes analysis of variance: does shape differ with size, or between groups?"""
