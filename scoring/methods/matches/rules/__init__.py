"""The two-way rules, by sending activity (SA), receiving activity (RA) and success rate (SR).

Kim, Mahidadia, Compton, Krzywicki, Wobcke, Bain and Cai, "Automated Recommendation Rule Acquisition for Two-Way
Interaction-based Social Network Web Sites", EKAW 2010, section 2.
"""
